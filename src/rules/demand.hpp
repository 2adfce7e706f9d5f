#pragma once

#include <array>
#include <optional>
#include <string>

#include "spec/input_plan.hpp"

// What the uses of a value ask of it.
namespace ort_runner {

// Strongest first. A need keeps the model from failing, a wish makes it do its real work, and a
// hint is only better than nothing.
enum class Strength : std::uint8_t { kNeed, kWish, kHint };

// What a value is for, where a range cannot say it.
enum class Role : std::uint8_t {
  kNone,
  kAmount,        // a divisor or a length: if it is a sum, it sums a mask
  kCondition,     // picks the heavier branch of an If
  kAnyCondition,  // picks between branches of about the same weight
  kFactor,        // multiplies another input's data
  kWholeFactor,   // the same, after a cast from integers
  kSize,          // sets how much work there is, and the graph leaves that open
};

struct Demand {
  ValuePattern values;
  std::string why;  // "indexes a table of 2 rows"
  Strength strength = Strength::kNeed;
  Role role = Role::kNone;
};

using Demands = std::array<std::optional<Demand>, 3>;  // by strength

inline Domain exactly(double value) { return {value, value}; }
inline Domain from(double low) { return {low, kUnbounded}; }
inline Domain indices_below(double count) { return {.low = 0, .high = count - 1, .whole = true}; }

// One value for each position along the last axis.
ValuePattern list_of(const std::vector<double>& values);

// Empty if no value satisfies both.
std::optional<Domain> intersect(const Domain& a, const Domain& b);
std::optional<ValuePattern> intersect(const ValuePattern& a, const ValuePattern& b);

// One domain that suits every position.
std::optional<Domain> common_domain(const ValuePattern& pattern);

// The values x for which x * scale + shift is in the domain.
Domain before_arithmetic(Domain domain, double scale, double shift);

// Where the two cannot both be met, the one that is there already stays.
void add_demand(Demands& demands, Demand added);

}  // namespace ort_runner
