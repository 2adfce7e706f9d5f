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

// The values that inputs of this name usually have. They are used only where the graph gives no
// hint.
std::optional<Demand> convention_for(const InputRecipe& input,
                                     const std::vector<PlannedInput>& all);

// The input and the position of the axis whose length this input holds, going by its name.
std::optional<std::pair<std::size_t, std::size_t>> axis_described_by(
    const InputRecipe& input, const std::vector<PlannedInput>& all);

// Where the graph divides a length into frames, `wish` is a range of lengths. Picks the length in
// it that the data has.
std::optional<Demand> length_near(const InputRecipe& input, const Demand& wish,
                                  const std::vector<PlannedInput>& all);

// True for the switch of a merged decoder, once its cache has a size that was asked for.
std::optional<Demand> cache_switch(const InputRecipe& input, const std::vector<PlannedInput>& all);

// A plausible value for the one ratio, divisor or side by which a picture is resized. `doubling` is
// the value that the graph asks for, which only runs.
std::optional<Demand> plausible_resize(const InputRecipe& input, double doubling,
                                       const std::vector<PlannedInput>& all);

// What an input that multiplies other data is likely to be, going by its type and shape.
std::optional<Demand> factor_for(const InputRecipe& input, Role role,
                                 const std::vector<PlannedInput>& all);

}  // namespace ort_runner
