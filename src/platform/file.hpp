#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace ort_runner {

// An owned file descriptor.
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
  // `role` names the file in errors: "model", "input archive".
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
};

// A new, hidden folder inside another. It goes with this object, along with all that is in it.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// An empty file in memory, without a name. False, with errno set, if there is none to be had.
Descriptor anonymous_file();

// The message for the current errno.
std::string system_reason();

std::optional<std::string> read_text(const std::filesystem::path& path);

// The text of a small file without the blanks around it; empty if it cannot be read.
std::string read_word(const std::filesystem::path& path);

// Returns false, with errno set, if not every byte was written.
bool write_all(int descriptor, std::string_view bytes);

// Returns false if the descriptor ends or fails before `bytes` is full.
bool read_all(int descriptor, std::span<char> bytes);

// Empty if it cannot be read, or on an interrupt: gigabytes would keep the user waiting.
std::optional<std::string> hash_file(const std::string& path);

// This program's file, with symbolic links resolved.
std::filesystem::path own_executable();

}  // namespace ort_runner
