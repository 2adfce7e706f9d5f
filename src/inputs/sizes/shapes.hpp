#pragma once

#include <vector>

#include "core/error.hpp"
#include "core/warning.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// Whether the rank and every fixed size agree. Anything fits an unknown rank.
bool shape_fits(const ValueType& declared, const Shape& shape);

// For a flag that names none of `values`. `kind` is "input" or "output".
[[noreturn]] void refuse_unknown_name(std::string_view flag, const std::string& name,
                                      std::string_view kind, const std::vector<ValueInfo>& values);

// Refuses a --shape for an input that the model lacks, and warns of such a --dim.
void check_shape_flags(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                       std::vector<Warning>& warnings);

// Refuses a shape that gives a named axis another size than --dim does. `origin` says where the
// shape is from.
void check_against_dims(const ValueInfo& input, const Shape& shape, const AxisSizes& dims,
                        std::string_view origin);

// Sets the shape and default axes of each input: from --shape, then --dim, then a --shape of
// another input with an axis of that name, then --default-dim.
void resolve_shapes(const InputSettings& settings, std::vector<PlannedInput>& inputs);

// The named axes that have one size wherever they appear.
AxisSizes agreed_axis_sizes(const std::vector<PlannedInput>& inputs);

}  // namespace ort_runner
