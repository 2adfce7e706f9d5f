#include "platform/file.hpp"

#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "platform/interrupts.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {

MappedFile::MappedFile(const std::string& path, std::string_view role) {
  using std::filesystem::file_type;
  const Descriptor file = os::open_to_read(path);
  const auto facts = file ? os::facts_of(file) : std::nullopt;
  if (!facts) {
    const std::error_code error = os::last_error();
    throw bad_input(
        "cannot open the {} '{}': {}. Check the {}.", role, path, error.message(),
        error == std::errc::no_such_file_or_directory ? "path" : "path and its permissions");
  }
  if (facts->type != file_type::regular) {
    throw bad_input("the {} '{}' is {}. Give the path of a file.", role, path,
                    facts->type == file_type::directory ? "a folder" : "a pipe or a device");
  }
  in_use_ = watch_while_open(path, role, facts->version);
  const std::uint64_t size = facts->version.size;
  if (size == 0) {
    throw bad_input("the {} '{}' is empty (0 bytes). Download or export it again.", role, path);
  }
  if (std::cmp_greater(size, std::numeric_limits<std::ptrdiff_t>::max())) {
    throw bad_input("the {} '{}' is too large for a 32-bit program", role, path);
  }
  size_ = static_cast<std::size_t>(size);
  address_ = os::map_file(file, size_);
  if (address_ == nullptr) {
    throw bad_input("cannot map the {} '{}': {}", role, path, system_reason());
  }
}

MappedFile::~MappedFile() { os::unmap(address_, size_); }

SharedMemory::SharedMemory(std::size_t size, Descriptor inherited)
    : file_(inherited ? std::move(inherited) : os::new_shared_memory(size)), size_(size) {
  if (!file_) throw run_failed("cannot make shared memory: {}", system_reason());
  address_ = os::map_shared_memory(file_, size);
  if (address_ == nullptr) throw run_failed("cannot map shared memory: {}", system_reason());
  // The page faults come now. The other process writes nothing before this one has answered.
  constexpr std::size_t kSmallestPage = 4096;
  volatile char* const bytes = static_cast<char*>(address_);
  for (std::size_t at = 0; at < size; at += kSmallestPage) bytes[at] = char{bytes[at]};
}

SharedMemory::~SharedMemory() { os::unmap(address_, size_); }

bool WriteError::is_disk_full() const { return os::is_disk_full(reason); }

StagedFile::StagedFile(std::filesystem::path wanted, Holds holds) : wanted_(std::move(wanted)) {
  const auto folder = os::make_folder_in(wanted_.parent_path());
  if (!folder) fail();
  folder_ = *folder;
  if (holds == Holds::kCopy) sweeper_ = os::remove_after_a_crash(folder_);
}

StagedFile::~StagedFile() {
  file_ = Descriptor();  // NFS keeps the folder of a file that is open
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path StagedFile::path() const {
  file_ = Descriptor();  // Windows keeps most readers from a file that is open for writing
  return folder_ / wanted_.filename();
}

void StagedFile::append(std::string_view bytes) {
  if (!file_) file_ = os::open_to_append(path());
  if (!file_ || !os::write_all(file_, bytes)) fail();
}

void StagedFile::move_to(const std::filesystem::path& target) const {
  const auto move = [&](const std::filesystem::path& from, const std::filesystem::path& to) {
    if (!os::rename_over(from, to)) fail();
  };
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder_), {});
  for (const auto& file : files) {
    if (file != path()) move(file, target.parent_path() / file.filename());
  }
  move(path(), target);
}

bool StagedFile::move_to_new(const std::filesystem::path& target) const {
  // Creating the name claims it, which a rename alone would not.
  const bool is_claimed = static_cast<bool>(os::create_new(target));
  if (!is_claimed && os::last_error() != std::errc::file_exists) fail();
  if (is_claimed) move_to(target);
  return is_claimed;
}

void StagedFile::fail() const { throw WriteError(wanted_, os::last_error()); }

std::string system_reason() { return os::last_error().message(); }

std::optional<std::string> read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream text;
  if (!file || !(text << file.rdbuf())) return std::nullopt;
  return std::move(text).str();
}

std::string read_word(const std::filesystem::path& path) {
  return std::string(trim(read_text(path).value_or("")));
}

bool is_readable(const std::string& path) { return static_cast<bool>(os::open_to_read(path)); }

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

}  // namespace ort_runner
