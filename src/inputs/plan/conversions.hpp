#pragma once

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

// Files whose element type is not the input's.
namespace ort_runner {

// Within integers and within floats, and from the types that numpy gives to plain numbers. Other
// integers for an input of floats are pixels or samples that nobody has scaled yet.
bool may_convert(ElementType held, ElementType wanted);

// A float may be rounded to another float. Everything else must stay exactly what it is.
std::optional<double> first_misfit(const Tensor& tensor, ElementType wanted);

// Reads the inputs that are converted, one at a time, and refuses a value that does not fit.
void check_conversions(const InputPlan& plan, std::vector<Warning>& warnings);

}  // namespace ort_runner
