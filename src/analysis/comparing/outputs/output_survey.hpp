#pragma once

#include <optional>
#include <string>

#include "analysis/comparing/outputs/channels.hpp"
#include "analysis/comparing/outputs/class_scores.hpp"

namespace ort_runner {

// What one output of the reference is like, over all data sets.
class OutputSurvey {
 public:
  void add(const NamedTensor& output);

  // Why another model would agree with it whatever its weights, if it would: "is empty".
  std::optional<std::string> why_blank() const;

  // A count of no detections looks like this, and so does the first class.
  bool is_lone_zero() const { return !varies_ && !extent.is_empty() && extent.largest() == 0; }

  // Empty unless it holds class scores.
  std::optional<ScoreKind> score_kind() const;

  // The geometric mean of the data sets' largest values, which a few huge ones hardly move.
  double usual_size() const { return sized_sets_ > 0 ? std::exp(log_sizes_ / sized_sets_) : 0; }

  Extent extent;
  bool is_random = false;
  std::optional<ScoreKind> known_kind;  // where labels or the user say that it holds scores

 private:
  void add_guessed_scores(const Tensor& tensor);

  std::optional<ScoreKind> score_kind_;  // by the first data set that can tell
  bool is_kind_known_ = false;
  ChannelSums scores_;
  double squares_within_rows_ = 0;
  double log_sizes_ = 0;
  double sized_sets_ = 0;
  std::uint64_t elements_ = 0;
  std::uint64_t sets_ = 0;
  std::optional<std::string> first_string_;
  bool is_float_ = false;
  bool varies_ = false;
};

}  // namespace ort_runner
