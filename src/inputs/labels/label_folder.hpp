#pragma once

#include "inputs/labels/label_source.hpp"

namespace ort_runner {

// A file of labels as UTF-8. Throws, with its name, if it is not text.
std::string label_text_in(const std::string& path);

// With any line ending, and without the blanks around them. Empty ones stay.
std::vector<std::string_view> label_lines_of(std::string_view text);

// The .txt files in a folder and below it.
struct LabelFolder {
  // Throws unless the samples have files.
  LabelFolder(const std::string& path, const LabelledData& data);

  Words of_samples;  // for each, the one with its name, or ""
  Words others;
};

}  // namespace ort_runner
