#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "core/signature.hpp"

namespace ort_runner {

// How a worker makes one input. It is decided without allocating the data.
struct InputRecipe {
  std::string name;
  ElementType type = ElementType::kUndefined;
  Shape shape;

  // Read from this entry of this archive...
  std::optional<std::string> archive;
  std::string entry;

  // ...or generated.
  Fill fill = Fill::kRandom;
  std::uint64_t seed = 0;
  std::int64_t int_max = 0;
};

struct PlannedInput {
  InputRecipe recipe;
  ValueType declared;
  std::string reason;
  std::vector<std::size_t> default_axes;  // positions that were left at --default-dim
  std::optional<std::string> content_hash;
};

struct InputPlan {
  std::vector<PlannedInput> inputs;
  AxisSizes axis_sizes;  // each named axis that has one size in all inputs
};

}  // namespace ort_runner
