#pragma once

#include "core/error.hpp"
#include "platform/shared_library.hpp"

namespace ort_runner {

// A runtime's shared library: the one that a flag names, or else the one beside this program.
class RuntimeLibrary {
 public:
  struct Kind {
    std::string_view title;
    std::string_view name;  // its file's, without the system's prefix and suffix
    std::string_view flag;
    std::string_view versions;
    std::string_view hint_for_old_glibc;
  };

  RuntimeLibrary(const Kind& kind, const std::optional<std::string>& given_path);

  const std::string& path() const { return path_; }
  Symbol symbol(const std::string& name) const { return library_->symbol(name); }

  // `problem` is the rest of a sentence.
  Error unusable(std::string_view problem) const;

 private:
  Kind kind_;
  bool is_given_;
  std::string path_;
  std::optional<SharedLibrary> library_;
};

}  // namespace ort_runner
