#include "platform/windows/win32.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "platform/system.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kLargestTransfer = std::size_t{1} << 20;

// std::system_category() is this with Microsoft's C++ library, but errno with libc++.
class WindowsErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "windows"; }

  std::string message(int code) const override {
    std::array<wchar_t, 512> buffer{};
    const DWORD size = ::FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
        nullptr, static_cast<DWORD>(code), 0, buffer.data(), static_cast<DWORD>(buffer.size()),
        nullptr);
    std::string text = os::narrowed({buffer.data(), size});
    text.resize(text.find_last_not_of(" .\r\n") + 1);
    return text.empty() ? fmt::format("Windows error {}", code) : text;
  }

  std::error_condition default_error_condition(int code) const noexcept override {
    switch (code) {
      case ERROR_FILE_NOT_FOUND:
      case ERROR_PATH_NOT_FOUND:
      case ERROR_INVALID_NAME: return std::errc::no_such_file_or_directory;
      case ERROR_FILE_EXISTS:
      case ERROR_ALREADY_EXISTS: return std::errc::file_exists;
      case ERROR_DISK_FULL:
      case ERROR_HANDLE_DISK_FULL:
      case ERROR_DISK_QUOTA_EXCEEDED: return std::errc::no_space_on_device;
      default: return {code, *this};
    }
  }
};

// In any script, as the file system compares names.
std::string name_without_case(std::string_view name) {
  std::wstring wide = os::widened(name);
  const auto size = static_cast<int>(wide.size());
  ::LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide.data(), size, wide.data(), size,
                  nullptr, nullptr, 0);
  return os::narrowed(wide);
}

}  // namespace

constinit const SystemTraits kThisSystem{.library_suffix = ".dll",
                                         .library_kind = "a Windows DLL (not a PE file)",
                                         .list_separator = ';',
                                         .home_variable = "USERPROFILE",
                                         .python = "python",
                                         .has_posix_shell = false,
                                         .name_without_case = name_without_case,
                                         .memory_terms = MemoryTerms::kWorkingSet,
                                         .resets_peak_memory = false};

std::error_code os::last_error() {
  const auto code = static_cast<int>(::GetLastError());
  static const WindowsErrors kCategory;
  return {code, kCategory};
}

std::wstring os::widened(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string os::narrowed(std::wstring_view text) {
  std::string narrow(3 * text.size(), '\0');
  const int size = static_cast<int>(text.size());
  narrow.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), 3 * size,
                                      nullptr, nullptr));
  return narrow;
}

std::wstring os::unique_name() {
  return widened(fmt::format(".ort_runner-{:08x}", std::random_device()()));
}

os::Transfer::Transfer(const Descriptor& pipe)
    : pipe_(handle_of(pipe)), event_(owned(::CreateEventW(nullptr, TRUE, FALSE, nullptr))) {
  if (!event_) throw run_failed("cannot wait for another process: {}", system_reason());
  state_.hEvent = handle_of(event_);
}

os::Transfer::~Transfer() {
  if (!is_pending_) return;
  ::CancelIoEx(pipe_, &state_);
  DWORD count = 0;
  ::GetOverlappedResult(pipe_, &state_, &count, TRUE);
}

std::size_t os::Transfer::read(char* bytes, std::size_t size) {
  const auto count = static_cast<DWORD>(std::min(size, kLargestTransfer));
  return finish(::ReadFile(pipe_, bytes, count, nullptr, &state_));
}

std::size_t os::Transfer::write(const char* bytes, std::size_t size) {
  const auto count = static_cast<DWORD>(std::min(size, kLargestTransfer));
  return finish(::WriteFile(pipe_, bytes, count, nullptr, &state_));
}

// A read of no bytes ends when there are some, and takes none.
HANDLE os::Transfer::watch() {
  static char nothing = 0;
  is_pending_ = ::ReadFile(pipe_, &nothing, 0, nullptr, &state_) == FALSE &&
                ::GetLastError() == ERROR_IO_PENDING;
  if (!is_pending_) ::SetEvent(state_.hEvent);
  return state_.hEvent;
}

std::size_t os::Transfer::finish(BOOL is_done) {
  if (is_done == FALSE && ::GetLastError() != ERROR_IO_PENDING) return 0;
  DWORD count = 0;
  return ::GetOverlappedResult(pipe_, &state_, &count, TRUE) != FALSE ? count : 0;
}

}  // namespace ort_runner
