#pragma once

#include "rules/demand.hpp"

namespace ort_runner {

// Gives an input the values that `demands` and, failing those, its name call for, and says why.
// Returns the role that decided, if one did.
Role choose_values(const Demands& demands, const std::vector<PlannedInput>& all,
                   PlannedInput& input);

// What --fill and --int-fill-max say, which is also what an input gets when nothing asks for more.
void fill_plainly(const InputSettings& settings, PlannedInput& input);

// Gives an input this pattern, made finite and fitted to its type. Returns false, and changes
// nothing, if the type holds none of its values.
bool set_values(ValuePattern pattern, std::string_view why, PlannedInput& input);

// Whether the seed has no say in it.
bool is_exact(const ValuePattern& pattern);

}  // namespace ort_runner
