#pragma once

#include <cstdint>
#include <vector>

#include "core/error.hpp"
#include "core/warning.hpp"
#include "model/graph.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

class SampleSet;

// Decides the shape and source of every input, or refuses with the flag that would help.
// Allocates no large tensor. The graph is not needed with --inputs.
InputPlan plan_inputs(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings,
                      const Graph& graph = {}, const StatedSizes& stated = {});

// Each of the set's `whole_files` is one data set.
InputPlan plan_of_samples(SampleSet& samples, const InputSettings& settings,
                          std::vector<Warning>& warnings);

// The input with its type and container. The axes of what a container holds become its own.
// Refuses a type that cannot be fed.
PlannedInput start_input(const ValueInfo& input);

// The same for all inputs. It also checks --dim and --shape against them.
std::vector<PlannedInput> start_inputs(const std::vector<ValueInfo>& inputs,
                                       const InputSettings& settings,
                                       std::vector<Warning>& warnings);

// Throws if the inputs need more memory than this.
void check_size(const InputPlan& plan, std::uint64_t available_bytes);

}  // namespace ort_runner
