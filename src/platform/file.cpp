#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "platform/interrupts.hpp"

// glibc 2.17's headers predate the call, and bionic has no wrapper before API 30.
#if !defined(__NR_memfd_create) && defined(__x86_64__)
#define __NR_memfd_create 319  // NOLINT(bugprone-reserved-identifier)
#endif

namespace ort_runner {
namespace {

Descriptor anonymous_file() {
  constexpr unsigned kCloseOnExec = 1;
  Descriptor file(static_cast<int>(::syscall(__NR_memfd_create, "ort_runner", kCloseOnExec)));
  if (file || errno != ENOSYS) return file;
  // Kernels before 3.17, which Android 7 phones still have.
  std::string path = std::filesystem::temp_directory_path() / "ort_runner.XXXXXX";
  file = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

Descriptor create_new(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

MappedFile::MappedFile(const std::string& path, std::string_view role) {
  // O_NONBLOCK, or opening a named pipe would wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    const char* what = errno == ENOENT ? "path" : "path and its permissions";
    throw bad_input("cannot open the {} '{}': {}. Check the {}.", role, path, system_reason(),
                    what);
  }
  if (!S_ISREG(status.st_mode)) {
    throw bad_input("the {} '{}' is {}. Give the path of a file.", role, path,
                    S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  }
  if (status.st_size == 0) {
    throw bad_input("the {} '{}' is empty (0 bytes). Download or export it again.", role, path);
  }
  if (std::cmp_greater(status.st_size, std::numeric_limits<std::ptrdiff_t>::max())) {
    throw bad_input("the {} '{}' is too large for a 32-bit program", role, path);
  }
  size_ = static_cast<std::size_t>(status.st_size);
  address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address_ == MAP_FAILED) {
    throw bad_input("cannot map the {} '{}': {}", role, path, system_reason());
  }
}

MappedFile::~MappedFile() { ::munmap(address_, size_); }

void MappedFile::release_pages() const { ::madvise(address_, size_, MADV_DONTNEED); }

SharedMemory::SharedMemory(std::size_t size, Descriptor inherited)
    : file_(std::move(inherited)), size_(size) {
  if (!file_) {
    file_ = anonymous_file();
    if (!file_ || ::ftruncate(file_.get(), static_cast<off_t>(size)) != 0) {
      throw run_failed("cannot make shared memory: {}", system_reason());
    }
  }
  address_ =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file_.get(), 0);
  if (address_ == MAP_FAILED) throw run_failed("cannot map shared memory: {}", system_reason());
}

SharedMemory::~SharedMemory() { ::munmap(address_, size_); }

bool WriteError::is_disk_full() const {
  return reason.value() == ENOSPC || reason.value() == EDQUOT;
}

StagedFile::StagedFile(std::filesystem::path wanted) : wanted_(std::move(wanted)) {
  std::string name = wanted_.parent_path() / ".ort_runner-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail();
  folder_ = name;
}

StagedFile::~StagedFile() {
  file_ = Descriptor();  // NFS keeps the folder of a file that is open
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void StagedFile::append(std::string_view bytes) {
  if (!file_) file_ = create_new(path());
  if (!file_ || !write_all(file_.get(), bytes)) fail();
}

void StagedFile::move_to(const std::filesystem::path& target) const {
  const auto move = [&](const std::filesystem::path& from, const std::filesystem::path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) fail();
  };
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder_), {});
  for (const auto& file : files) {
    if (file != path()) move(file, target.parent_path() / file.filename());
  }
  move(path(), target);
}

bool StagedFile::move_to_new(const std::filesystem::path& target) const {
  // Creating the name claims it, which a rename alone would not.
  const bool is_claimed = static_cast<bool>(create_new(target));
  if (!is_claimed && errno != EEXIST) fail();
  if (is_claimed) move_to(target);
  return is_claimed;
}

void StagedFile::fail() const { throw WriteError(wanted_, {errno, std::generic_category()}); }

std::string system_reason() { return std::generic_category().message(errno); }

std::optional<std::string> read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream text;
  if (!file || !(text << file.rdbuf())) return std::nullopt;
  return std::move(text).str();
}

std::string read_word(const std::filesystem::path& path) {
  return std::string(trim(read_text(path).value_or("")));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool is_readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

std::optional<std::string> hash_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{256} * 1024);
  std::string hash = content_hash_of_stream([&] {
    if (is_interrupted()) return std::span<const char>();
    file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    return std::span<const char>(buffer.data(), static_cast<std::size_t>(file.gcount()));
  });
  return file.eof() && !file.bad() ? std::optional(std::move(hash)) : std::nullopt;
}

std::filesystem::path own_executable() {
  std::error_code error;
  auto path = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    throw run_failed("cannot read /proc/self/exe: {}. ort_runner needs /proc to be mounted.",
                     error.message());
  }
  return path;
}

}  // namespace ort_runner
