#pragma once

#include "result/accuracy.hpp"

namespace ort_runner {

// All that follows from evaluated cases. The first is the reference.
Accuracy accuracy_of(std::vector<AccuracyCase> cases, std::size_t samples, AccuracyData data,
                     const AccuracyGates& limits);

// False for classes, between whose numbers a distance means nothing.
bool is_signal(const OutputAccuracy& figures);

bool has_doubtful_labels(const Accuracy& accuracy);

// Of the outputs that could be checked, or null. A problem is worse than any SQNR.
const OutputAccuracy* noisiest_output(const AccuracyCase& one);

// The output that --scored-output names, or else the class scores or classes that agree least.
const OutputAccuracy* answering_output(const AccuracyCase& one, const AccuracyData& data);

// A drop or an end of its interval, with the decimals that the interval needs.
std::string points_text(double share, const TaskScore& score);

// "1.2 points (95% interval 0.4 to 2.3)"
std::string drop_text(const TaskScore& score);

// With the decimals that tell it from 0% and 100%.
std::string share_text(double share);

}  // namespace ort_runner
