#pragma once

#include "analysis/comparing/outputs/channels.hpp"
#include "analysis/comparing/outputs/class_scores.hpp"
#include "analysis/comparing/outputs/output_survey.hpp"
#include "analysis/comparing/outputs/variation.hpp"

namespace ort_runner {

// How far off a data set is. Worse ones compare greater.
struct Deviation {
  bool is_mismatch = false;
  double largest_error = 0;  // infinite where values could not be subtracted

  bool operator<(const Deviation& other) const {
    return std::pair(is_mismatch, largest_error) <
           std::pair(other.is_mismatch, other.largest_error);
  }
};

// Of one data set, as far as it could be compared.
struct SetFigures {
  std::optional<std::string> problem;
  std::uint64_t mismatches = 0;
  ChannelSums sums;
  Winners winners;
};

// Empty where a side is all zeros.
std::optional<double> cosine_of(const ChannelSums& sums);

// Infinite without any error, and minus that for an error on zeros.
double sqnr_db_of(const ChannelSums& sums);

// One output against its reference. It keeps sums, which do not grow with the data sets.
class OutputTally {
 public:
  OutputTally(std::string name, OutputSurvey survey, Precision precision, const Tolerances& given);

  // `actual` is null if the case lacks this output.
  Deviation add(std::size_t set, const NamedTensor& reference, const NamedTensor* actual);

  // Elements that both sides mask then count in no figure.
  void leave_out_masks() { leaves_out_masks_ = true; }

  OutputError result() const;
  const Deviation& worst() const { return worst_; }
  const SetFigures& last() const { return last_; }
  const ChannelSums& sums() const { return sums_; }
  const OutputSurvey& survey() const { return survey_; }

 private:
  struct Finding {
    std::optional<std::string> problem;
    std::uint64_t mismatches = 0;
    double largest_error = 0;
    double atol = 0;
  };

  Finding compare(const NamedTensor& reference, const NamedTensor* actual);
  Finding compare_random(const Tensor& reference, const Tensor& actual);
  Finding compare_numbers(const Tensor& reference, const NamedTensor& partner);
  Finding compare_elements(const Tensor& reference, const NamedTensor& partner, double atol,
                           const Channels* channels);
  bool is_left_to_scores(const NamedTensor& labels, std::size_t index) const;
  bool may_have_moved_rows(const Tensor& reference) const;
  double least_scale(double largest) const;
  double default_atol(const Tensor& reference) const;
  std::optional<std::string> damage_over_all_sets() const;
  bool is_rounded() const { return precision_ != Precision::kFull; }

  OutputSurvey survey_;
  Precision precision_;
  Tolerances given_;
  bool leaves_out_masks_ = false;
  OutputError error_;
  Deviation worst_;
  SetFigures last_;
  ChannelSums sums_;
  Answers answers_;
  Rankings rankings_;
  ChannelTotals channels_;
};

}  // namespace ort_runner
