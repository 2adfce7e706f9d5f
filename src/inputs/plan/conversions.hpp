#pragma once

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

// Data whose element type is not the input's.
namespace ort_runner {

// That of a tensor, or of the values in a container.
ElementType element_type_in(const ValueType& type);

// True for one and the same type, within integers, within floats, and from the types that numpy
// gives to plain numbers. Other integers for a float input are usually pixels that were not scaled.
bool may_convert(ElementType held, ElementType wanted);

// Has the recipe convert its data to `wanted`, and says so in the reason.
void convert_to(ElementType wanted, PlannedInput& input);

// The recipe that makes the data, before any renaming and conversion.
InputRecipe origin_of(InputRecipe recipe);

// Throws unless every value fits. A float may be rounded to another float; everything else must
// stay exactly what it is. `source` says where the data is from, as in "sample 3".
void check_fit(NamedTensor& input, ElementType wanted, std::string_view source);

// Rounds each value to the nearest finite one of the other type. The keys of a map stay.
void convert_values(NamedTensor& input, ElementType wanted);

// Reads the inputs that are converted, one at a time, and refuses a value that does not fit.
void check_conversions(const InputPlan& plan, std::vector<Warning>& warnings);

}  // namespace ort_runner
