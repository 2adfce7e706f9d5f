#pragma once

#include <compare>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// Notices a model or a data file that changes while a command measures with it.
namespace ort_runner {

// A write changes the size or the time, and a file that is renamed into place has another number.
struct FileVersion {
  std::uint64_t volume = 0;
  std::uint64_t number = 0;
  std::uint64_t size = 0;
  std::int64_t written_at = 0;  // in the system's unit

  auto operator<=>(const FileVersion&) const = default;
};

// If the file cannot be opened, system_reason() says why.
std::optional<FileVersion> version_of(const std::string& path);

// Not an Error, since code that catches one would blame the inputs or a layer and carry on.
class FileChanged : public std::exception {
 public:
  explicit FileChanged(const std::string& message) : message_(message) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // a string whose copying cannot throw
};

// While one lives, each file that is mapped must stay as it was when it was first mapped. A file
// that shrinks under its mapping then reads as zeros, where it would have ended the program.
class FileWatch {
 public:
  FileWatch();
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();
};

// The rest does nothing without a FileWatch, and throws FileChanged.

// For a file that a worker may read at any time, so that it is always in use.
void watch_file(const std::string& path, std::string_view role);

// The file is in use for as long as the result lives, and until the check after that.
std::shared_ptr<const void> watch_while_open(const std::string& path, std::string_view role,
                                             const FileVersion& version);

// A folder may have 50,000 samples, which is too many to look at after each of them.
enum class Watched : std::uint8_t { kInUse, kAll };
void check_files(Watched which);

}  // namespace ort_runner
