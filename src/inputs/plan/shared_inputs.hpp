#pragma once

#include <optional>
#include <vector>

#include "spec/input_plan.hpp"

// Feeding one model's inputs to another, so that a comparison is of the models alone.
namespace ort_runner {

// For each input, the position of the other model's that it pairs with. Empty if there are too few.
std::optional<std::vector<std::size_t>> pair_inputs(const Words& others,
                                                    const std::vector<ValueInfo>& inputs);

// Adds what holds for `twin`, if its inputs pair with the model's: the sizes that `dims` give to
// its axes, those that it fixes, and those that it states.
void add_twin_sizes(const ModelInfo& model, const ModelInfo& twin, const AxisSizes& dims,
                    StatedSizes& stated);

// Drops each --dim that names an axis of the twin, where the model leaves its own axis open or
// fixes the same size. The model gets that size anyway, so it must not warn of an unknown name.
void drop_dims_of_twin(const ModelInfo& model, const ModelInfo& twin, AxisSizes& dims);

// False if a shared plan overrules a --dim.
bool has_given_sizes(const InputPlan& plan, const InputSettings& settings);

// A plan that feeds `inputs` the baseline's data, paired by name and then by position, and
// converted where only the precision differs. Empty unless every one of them can take it.
std::optional<InputPlan> share_all_inputs(const InputPlan& baseline,
                                          const std::vector<ValueInfo>& inputs);

// Gives the baseline's data to those inputs of a finished plan that have the same name and shape.
void share_some_inputs(const InputPlan& baseline, InputPlan& plan);

// Whether both plans make the same data, whatever its names and precision.
bool have_same_inputs(const InputPlan& a, const InputPlan& b, std::size_t set = 0);

}  // namespace ort_runner
