#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ort_runner {

// The address of a function, which takes the type of whatever it is assigned to. It may be null.
struct Symbol {
  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }

  void* address;
};

// It is never closed: a runtime's exit handlers race its threads.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path);

  // The loader's words, if it failed. There are no symbols then.
  const std::optional<std::string>& failure() const { return failure_; }

  Symbol symbol(const std::string& name) const;

 private:
  void* handle_ = nullptr;
  std::optional<std::string> failure_;
};

enum class BinaryFormat : std::uint8_t { kElf, kPe, kMachO };

struct BinaryKind {
  BinaryFormat format;
  std::optional<std::string> architecture;  // "x86-64", "aarch64"; none if it holds several
};

// From the first kilobyte of a program or a library. Empty for any other file.
std::optional<BinaryKind> binary_kind(std::string_view header);
std::optional<std::string> file_architecture(const std::string& path);

// Why this process cannot load the file, as the rest of a sentence: "does not exist".
// dlopen's own message for another processor's library is "No such file or directory".
std::optional<std::string> library_problem(const std::string& path);

}  // namespace ort_runner
