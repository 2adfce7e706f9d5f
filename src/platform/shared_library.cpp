#include "platform/shared_library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "core/bytes.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMachineOffset = offsetof(Elf64_Ehdr, e_machine);

std::optional<std::string> read_header(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string header(sizeof(Elf64_Ehdr), '\0');
  if (!file || ::read(file.get(), header.data(), header.size()) < 0) return std::nullopt;
  return header;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path)
    : handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) failure_ = ::dlerror();
}

Symbol SharedLibrary::symbol(const std::string& name) const {
  return {handle_ != nullptr ? ::dlsym(handle_, name.c_str()) : nullptr};
}

std::optional<std::string> elf_architecture(std::string_view header) {
  if (!header.starts_with(ELFMAG) || header.size() < kMachineOffset + 2) return std::nullopt;
  switch (const auto machine = read_at<std::uint16_t>(header, kMachineOffset)) {
    case EM_X86_64: return "x86-64";
    case EM_386: return "32-bit x86";
    case EM_AARCH64: return "aarch64";
    case EM_ARM: return "32-bit ARM";
    default: return fmt::format("ELF machine {}", machine);
  }
}

std::optional<std::string> file_architecture(const std::string& path) {
  return elf_architecture(read_header(path).value_or(""));
}

std::optional<std::string> library_problem(const std::string& path) {
  const auto header = read_header(path);
  if (!header) {
    return errno == ENOENT ? "does not exist" : fmt::format("cannot be read ({})", system_reason());
  }
  const auto built_for = elf_architecture(*header);
  if (!built_for) return "is not a Linux or Android shared library (not an ELF file)";
  const auto ours = file_architecture(own_executable());
  if (ours && built_for != ours) {
    return fmt::format("has the wrong architecture: it is built for {}, and this program for {}",
                       *built_for, *ours);
  }
  return std::nullopt;
}

}  // namespace ort_runner
