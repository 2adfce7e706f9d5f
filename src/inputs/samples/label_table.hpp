#pragma once

#include <span>

#include "core/tensor.hpp"
#include "core/text.hpp"
#include "model/folder/class_names.hpp"

namespace ort_runner {

// One label for each sample, from a text or CSV file.
class LabelTable {
 public:
  // With a file for each sample, a column of their names decides which row is whose. Throws unless
  // it is clear which column has the labels, and there are as many as samples.
  LabelTable(const std::string& path, std::string_view bytes, std::size_t samples,
             std::span<const std::string> files, const ClassNames& classes = {});

  // A number, a row of numbers, or else a string.
  Tensor at(std::size_t sample) const;

  // "the column 'label' of 'labels.csv'"
  const std::string& origin() const { return origin_; }

 private:
  Words texts_;  // each different one
  std::vector<std::uint32_t> places_;
  std::size_t hot_width_ = 0;  // not 0 where the texts are places in one-hot rows
  std::string origin_;
};

// A label of names as the numbers of those classes. Any other stays as it is.
Tensor with_class_numbers(Tensor label, const ClassNames& classes, std::size_t sample);

}  // namespace ort_runner
