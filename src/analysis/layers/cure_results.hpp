#pragma once

#include "result/accuracy.hpp"

// Whether a spliced model is a cure, by its figures on all samples.
namespace ort_runner {

// 55 dB, which is about what float16 leaves of a sound model.
inline constexpr double kNegligibleError = 3.16e-6;

bool is_all_but_exact(const AccuracyCase& one);

// By the figures themselves, whether or not the samples are enough to settle a gate.
bool meets_gates(const Accuracy& accuracy, const AccuracyCase& one);

bool recovers_most(const AccuracyCase& candidate, const AccuracyCase& cured);

// The figures of a Cure. The last case of `cured` is the spliced model.
Cure expected_of(const AccuracyCase& candidate, const Accuracy& cured);

// In ascending order: some spread evenly, and the worst, since damage can be rare.
std::vector<std::size_t> samples_for_trials(const Accuracy& accuracy, const AccuracyCase& one);

}  // namespace ort_runner
