#pragma once

#include <span>

#include "core/text.hpp"

namespace ort_runner {

// Whether the text ends as a file's name does: "a.jpg", but not "4.0" or "St. Bernard".
bool has_extension(std::string_view text);

// Finds a sample's file by what a table calls it, which is often the picture that it was made from.
class FileNames {
 public:
  explicit FileNames(std::span<const std::string> files);

  // The samples whose paths agree with the cell's over the most folders. Capitals and extensions
  // count only where they tell files apart.
  std::vector<std::size_t> samples_named(const std::string& cell) const;

 private:
  struct Name {
    std::string text;
    std::size_t sample = 0;
    bool is_shortened = false;  // "a" for "a.jpg.npy"
  };

  std::vector<std::size_t> samples_called(std::string_view name, bool may_be_shortened) const;

  std::map<std::string, std::vector<Name>> names_;  // by their text in lower case
};

}  // namespace ort_runner
