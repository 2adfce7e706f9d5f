#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace ort_runner {

// An owned file descriptor or, on Windows, handle: only 32 bits of one are significant.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A read-only view of a whole file. Only the pages that are looked at are read.
class MappedFile {
 public:
  // `role` names the file in errors: "model", "input archive". A FileWatch takes note of it.
  MappedFile(const std::string& path, std::string_view role);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

  // Takes the pages read so far out of this process's memory. Views stay valid.
  void release_pages() const;

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
  std::shared_ptr<const void> in_use_;
};

// Memory that a child process can map too. Using it takes no page fault.
class SharedMemory {
 public:
  // Without a descriptor, it is new and holds zeros.
  explicit SharedMemory(std::size_t size, Descriptor inherited = Descriptor());
  ~SharedMemory();

  void* address() const { return address_; }
  const Descriptor& descriptor() const { return file_; }

 private:
  Descriptor file_;
  std::size_t size_;
  void* address_ = nullptr;
};

struct WriteError : Error {
  WriteError(const std::filesystem::path& path, std::error_code why)
      : Error(run_failed("cannot write '{}': {}", path.string(), why.message())), reason(why) {}

  bool is_disk_full() const;

  std::error_code reason;
};

// A file that appears whole or not at all. Until then it lies in a hidden folder, which goes with
// this object. Everything throws WriteError.
class StagedFile {
 public:
  // A process stands by to remove the folder of a copy if this one is killed. That is not worth it
  // for a file that is there for a moment, and holds nothing of a model or its data.
  enum class Holds : std::uint8_t { kCopy, kNothingToSweep };

  // It gets this path's file name, and can be moved to anywhere in this path's folder.
  explicit StagedFile(std::filesystem::path wanted, Holds holds = Holds::kCopy);
  ~StagedFile();

  // For others to read or write. Files that they put beside it are moved along with it.
  std::filesystem::path path() const;

  void append(std::string_view bytes);

  void move_to(const std::filesystem::path& target) const;

  // Returns false, and moves nothing, if the name is taken.
  bool move_to_new(const std::filesystem::path& target) const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path wanted_;
  std::filesystem::path folder_;
  mutable Descriptor file_;
  std::shared_ptr<void> sweeper_;
};

// The message for the last call that failed.
std::string system_reason();

std::optional<std::string> read_text(const std::filesystem::path& path);

// The text of a small file without the blanks around it; empty if it cannot be read.
std::string read_word(const std::filesystem::path& path);

// On false, system_reason() says why.
bool is_readable(const std::string& path);

// Empty if it cannot be read, or on an interrupt: gigabytes would keep the user waiting.
std::optional<std::string> hash_file(const std::string& path);

// This program's file, with symbolic links resolved.
std::filesystem::path own_executable();

}  // namespace ort_runner
