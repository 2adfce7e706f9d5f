#pragma once

#include "analysis/judge/verdict.hpp"

namespace ort_runner {

// All that follows from evaluated cases. The first is the reference.
Accuracy accuracy_of(std::vector<AccuracyCase> cases, std::size_t samples, AccuracyData data,
                     const AccuracyGates& limits);

inline bool is_output_named(const AccuracyData& data) {
  return contains(data.scored_because.value_or(""), "--scored-output");
}

bool has_doubtful_labels(const Accuracy& accuracy);

// Of the outputs that could be checked, or null. A problem is worse than any SQNR.
const OutputAccuracy* noisiest_output(const AccuracyCase& one);

// One with a gross error that the agreement cannot show, since the task does not read it. Null if
// there is none, or if --scored-output says that only another matters.
const OutputAccuracy* ruined_output(const AccuracyCase& one, const AccuracyData& data);

// "3.1 dB in 'y' (channel 2 of axis 1)"
std::string sqnr_text(const OutputAccuracy& figures, bool names_it = true);

// A drop or an end of its interval, with the decimals that the interval needs.
std::string points_text(double share, const TaskScore& score);

// "1.2 points (95% interval 0.4 to 2.3)"
std::string drop_text(const TaskScore& score);

// "top-1 accuracy", "mAP"
std::string metric_text(const TaskScore& score);

}  // namespace ort_runner
