#include "platform/shared_library.hpp"

#include "core/text.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

constexpr const char* kRedistributable =
    "Install the latest Microsoft Visual C++ Redistributable (vc_redist) for this processor";

// The DLLs that it imports and that cannot be loaded. Windows' own message names none.
Words missing_imports(const std::filesystem::path& file) {
  // Laid out as for running, with none of its code run. The handle's two lowest bits say so.
  const HMODULE image = ::LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_AS_IMAGE_RESOURCE);
  if (image == nullptr) return {};
  const char* const base =
      reinterpret_cast<const char*>(image) - (reinterpret_cast<std::uintptr_t>(image) & 3);
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const DWORD table =
      headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  Words missing;
  for (const auto* entry = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(base + table);
       table != 0 && entry->Name != 0; ++entry) {
    const std::wstring name = os::widened(base + entry->Name);
    std::error_code absent;
    if (!std::filesystem::exists(file.parent_path() / name, absent) &&
        ::LoadLibraryW(name.c_str()) == nullptr) {
      missing.push_back(lower_case(base + entry->Name));
    }
  }
  ::FreeLibrary(image);
  return missing;
}

std::string why_not_loaded(const std::filesystem::path& file, std::error_code error) {
  // What a VC++ runtime that is older than the DLL's compiler causes.
  if (error.value() == ERROR_DLL_INIT_FAILED || error.value() == ERROR_PROC_NOT_FOUND)
    return fmt::format("{}. The VC++ runtime may be too old. {}", error.message(),
                       kRedistributable);
  const Words missing = error.value() == ERROR_MOD_NOT_FOUND ? missing_imports(file) : Words();
  if (missing.empty()) return error.message();
  const bool lacks_runtime = std::ranges::any_of(missing, [](const std::string& name) {
    return name.starts_with("vcruntime") || name.starts_with("msvcp");
  });
  if (!lacks_runtime) return fmt::format("it needs {}, which is not found", list_text(missing));
  return fmt::format("the VC++ runtime is missing ({}). {}", list_text(missing), kRedistributable);
}

}  // namespace

// By its whole path, since System32 has an onnxruntime.dll of its own. What it imports is looked
// for beside it first.
SharedLibrary::SharedLibrary(const std::string& path) {
  const std::filesystem::path file = std::filesystem::absolute(path).make_preferred();
  handle_ = ::LoadLibraryExW(file.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle_ == nullptr) failure_ = why_not_loaded(file, os::last_error());
}

Symbol SharedLibrary::symbol(const std::string& name) const {
  if (handle_ == nullptr) return {nullptr};
  return {reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name.c_str()))};
}

}  // namespace ort_runner
