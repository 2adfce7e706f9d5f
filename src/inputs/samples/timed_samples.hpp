#pragma once

#include "inputs/samples/sample_set.hpp"

// What a timed run takes of --data. Its worker holds all of that at once, so it is bounded.
namespace ort_runner {

inline constexpr std::uint64_t kMostTimedBytes = std::uint64_t{256} << 20;

// A data set for each batch of samples, which are spread evenly over the data.
InputPlan plan_timed_samples(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                             std::vector<Warning>& warnings);

// A data set for each chunk of recordings that are spread likewise.
InputPlan plan_timed_recordings(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                                std::vector<Warning>& warnings);

// Gives `plan` the names and lengths of the other's data sets, which it has taken over.
void copy_data_notes(const InputPlan& from, InputPlan& plan);

}  // namespace ort_runner
