#pragma once

#include <optional>
#include <string>

#include "analysis/comparing/outputs/numbers.hpp"

namespace ort_runner {

// What one output of the reference is like, over all data sets.
class OutputSurvey {
 public:
  void add(const NamedTensor& output);

  // Why another model would agree with it whatever its weights, if it would: "is empty".
  std::optional<std::string> why_blank() const;

  // A count of no detections looks like this, and so does the first class.
  bool is_lone_zero() const { return !varies_ && !extent.is_empty() && extent.largest() == 0; }

  Extent extent;
  std::optional<bool> is_class_scores;  // by the first data set in which its values differ
  bool is_random = false;

 private:
  std::uint64_t elements_ = 0;
  std::uint64_t sets_ = 0;
  std::optional<std::string> first_string_;
  bool is_float_ = false;
  bool varies_ = false;
};

}  // namespace ort_runner
