#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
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

void* map_whole(const Descriptor& file, std::size_t size, int protection, int flags) {
  void* address = ::mmap(nullptr, size, protection, flags, file.get(), 0);
  return address == MAP_FAILED ? nullptr : address;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void MappedFile::release_pages() const { ::madvise(address_, size_, MADV_DONTNEED); }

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
  return FileFacts{S_ISREG(status.st_mode) ? file_type::regular : file_type::unknown,
                   static_cast<std::uint64_t>(status.st_size)};
}

std::optional<std::string> os::first_bytes(const Descriptor& file, std::size_t count) {
  std::string bytes(count, '\0');
  const ssize_t got = ::read(file.get(), bytes.data(), count);
  if (got < 0) return std::nullopt;
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

std::optional<os::Path> os::make_folder_in(const Path& parent) {
  std::string name = parent / ".ort_runner-XXXXXX";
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

void* os::map_file(const Descriptor& file, std::size_t size) {
  return map_whole(file, size, PROT_READ, MAP_PRIVATE);
}

void* os::map_shared_memory(const Descriptor& memory, std::size_t size) {
  return map_whole(memory, size, PROT_READ | PROT_WRITE, MAP_SHARED);
}

void os::unmap(void* address, std::size_t size) { ::munmap(address, size); }

}  // namespace ort_runner
