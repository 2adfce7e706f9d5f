#pragma once

#include "analysis/accuracy/shares.hpp"
#include "analysis/judge/errors.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

// What a case is held to. Figures alone need none of it.
struct Standard {
  bool gives_verdict = false;
  Precision reference = Precision::kFull;
  Precision own = Precision::kFull;
  Tolerances given;
  bool is_generated = false;
  Words states;                       // outputs that feed the next call
  std::optional<std::size_t> chunks;  // of a stream whose later calls repeat them

  // Two quantised models differ by whole steps, which no tolerance tells from damage.
  bool is_tolerance() const {
    return given.absolute || given.relative || (own == reference && own != Precision::kQuantised);
  }
  double rtol() const;
  double atol_share() const;  // of the size of the values that an element stands among
};

// What one output of the reference is like, over all samples.
class OutputSurvey {
 public:
  void add(const Tensor& tensor);

  // Why another model would agree with it whatever its weights, if it would: "is empty".
  std::optional<std::string> why_blank() const;

  // A count of no detections looks like this, and so does the first class.
  bool is_lone_zero() const { return !varies_ && !extent_.is_empty() && extent_.largest() == 0; }

  bool is_random = false;
  double largest = 0;  // without masked scores
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;

 private:
  Extent extent_;
  std::uint64_t elements_ = 0;
  std::uint64_t samples_ = 0;
  std::optional<std::string> first_string_;
  bool is_float_ = false;
  bool varies_ = false;
};

// False for classes, between whose numbers a distance means nothing.
inline bool is_signal(const OutputAccuracy& figures) {
  const std::string& type = figures.output.dtype;
  return contains(type, "float") || type.ends_with("int8") || type.ends_with("int16");
}

// What an output is to the task.
struct OutputRole {
  bool is_read = false;
  bool has_boxes = false;
  bool is_ranked = false;    // rows of class scores
  bool counts_vary = false;  // the task's do
};

// One output against the reference's.
class OutputTally {
 public:
  OutputTally(const NamedTensor& first, const OutputSurvey& survey, OutputRole role,
              Standard standard);

  // `actual` is null if the case lacks it. `keeps_rows` says that the task finds the same
  // detections, in whatever order. Returns its figures in this sample, unless it is identical.
  std::optional<WorstSample> add(std::size_t sample, const NamedTensor& reference,
                                 const NamedTensor* actual, bool keeps_rows = false);

  OutputAccuracy figures() const;
  OutputAccuracy figures_of_reference() const;
  OutputError error(const OutputAccuracy& figures) const;

  const std::string& name() const { return name_; }
  const OutputSurvey& survey() const { return *survey_; }
  const Errors& errors() const { return errors_; }
  bool was_mismatch() const { return was_mismatch_; }  // in the last sample
  bool is_within_tolerance() const { return beyond_ == 0; }

  // The largest error of a sample, as a share of its own size or of the usual one.
  double worst_sample_error() const;

 private:
  std::optional<std::string> problem_of_form(const NamedTensor& reference, const Tensor& actual);
  std::uint64_t count_beyond(const Tensor& reference, const Tensor& actual, const Errors& errors);
  std::uint64_t compare(const Tensor& wanted, const Tensor& got, WorstSample& noted);
  void add_ranks(const Tensor& reference, const Tensor& actual);

  std::string name_;
  Shape first_shape_;
  const OutputSurvey* survey_;
  OutputRole role_;
  Standard standard_;
  OutputAccuracy figures_;
  OutputError error_;
  Errors errors_;
  RowChanges changes_;  // of integers or text
  ErrorSums last_;
  ErrorSums noisiest_;        // the sample with the largest mean error
  std::uint64_t beyond_ = 0;  // elements, and samples of another shape
  std::size_t problems_ = 0;
  std::pair<bool, double> worst_;  // whether a sample is a mismatch, and its largest error
  bool was_mismatch_ = false;
  double cosines_ = 0;
  double cosine_count_ = 0;
  double ranks_ = 0;
  double shared_ranks_ = 0;
};

}  // namespace ort_runner
