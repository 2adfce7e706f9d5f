#pragma once

#include <span>

#include "model/conversion/conversion.hpp"
#include "result/accuracy.hpp"

// Whether a spliced model is a cure, by its figures on all samples.
namespace ort_runner {

// 55 dB, which is about what float16 leaves of a sound model.
inline constexpr double kNegligibleError = 3.16e-6;

// Most of a loss is recovered when this share is left. Of an error's power, that is half its size.
inline constexpr double kLeftOfLoss = 0.25;

bool is_all_but_exact(const AccuracyCase& one);

// By the figures themselves, whether or not the samples are enough to settle a gate.
bool meets_gates(const Accuracy& accuracy, const AccuracyCase& one);

// Whether three quarters of a clear loss of score or of answers are gone, or three quarters of the
// error's power and half of such a loss. `left_in_trials` is the share of that power which the
// trials still show; without a task, the figures of all samples have it.
bool recovers_most(const AccuracyCase& candidate, const AccuracyCase& cured, double left_in_trials);

// From two models' times on the same batches. The median ignores a cold first call.
std::optional<double> paired_time_ratio(std::span<const double> ms,
                                        std::span<const double> base_ms);

// The figures of a Cure.
Cure expected_of(const AccuracyCase& candidate, const AccuracyCase& cured,
                 const std::vector<double>& time_ratios);

// In ascending order: some spread evenly, and the worst, since damage can be rare.
std::vector<std::size_t> samples_for_trials(const Accuracy& accuracy, const AccuracyCase& one);

// For a stream, whose state needs every chunk: the start of the recording with the worst one.
// `recordings` has the first chunk of each.
std::vector<std::size_t> chunks_for_trials(const Accuracy& accuracy, const AccuracyCase& one,
                                           std::span<const std::size_t> recordings);

// Python that makes ONNX Runtime's converter for that format leave these units in float, and
// those that it spared before. Empty if the format is none of its own.
std::string exclusion_code(const Conversion& conversion, const std::vector<std::size_t>& units);

}  // namespace ort_runner
