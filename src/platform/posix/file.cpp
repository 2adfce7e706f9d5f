#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "platform/posix/variants.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

Descriptor open_file(const os::Path& path, int flags) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::error_code os::last_error() { return {errno, std::generic_category()}; }

bool os::is_disk_full(std::error_code error) {
  return error.value() == ENOSPC || error.value() == EDQUOT;
}

Descriptor os::open_to_read(const Path& path) { return open_file(path, O_RDONLY | O_NONBLOCK); }

Descriptor os::open_to_append(const Path& path) {
  return open_file(path, O_WRONLY | O_CREAT | O_APPEND);
}

Descriptor os::create_new(const Path& path) { return open_file(path, O_WRONLY | O_CREAT | O_EXCL); }

bool os::write_all(int descriptor, std::string_view bytes) {
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 30;  // macOS refuses 2 GiB
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), std::min(bytes.size(), kMostAtOnce));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool os::write_all(const Descriptor& file, std::string_view bytes) {
  return write_all(file.get(), bytes);
}

std::optional<os::FileFacts> os::facts_of(const Descriptor& file) {
  using std::filesystem::file_type;
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) return std::nullopt;
  if (S_ISDIR(status.st_mode)) return FileFacts{file_type::directory};
#ifdef __APPLE__
  const timespec& written = status.st_mtimespec;
#else
  const timespec& written = status.st_mtim;
#endif
  return FileFacts{S_ISREG(status.st_mode) ? file_type::regular : file_type::unknown,
                   {static_cast<std::uint64_t>(status.st_dev), status.st_ino,
                    static_cast<std::uint64_t>(status.st_size),
                    (std::int64_t{written.tv_sec} * 1'000'000'000) + written.tv_nsec}};
}

std::optional<std::string> os::first_bytes(const Descriptor& file, std::size_t count) {
  std::string bytes(count, '\0');
  const ssize_t got = ::read(file.get(), bytes.data(), count);
  if (got < 0) return std::nullopt;
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

std::optional<os::Path> os::make_folder_in(const Path& parent) {
  std::string name = parent / fmt::format("{}XXXXXX", kHiddenPrefix);
  return ::mkdtemp(name.data()) != nullptr ? std::optional<Path>(name) : std::nullopt;
}

bool os::rename_over(const Path& from, const Path& to) {
  return ::rename(from.c_str(), to.c_str()) == 0;
}

Descriptor os::new_shared_memory(std::size_t size) {
  Descriptor file = anonymous_file();
  if (!file || ::ftruncate(file.get(), static_cast<off_t>(size)) != 0) return Descriptor();
  return file;
}

}  // namespace ort_runner
