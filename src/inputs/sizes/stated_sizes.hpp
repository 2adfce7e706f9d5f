#pragma once

#include "inputs/sizes/axes.hpp"

namespace ort_runner {

// The sizes in a model's metadata, and then those in the configuration files beside it.
StatedSizes read_stated_sizes(const ModelInfo& model);

// What a variable should be, and who says so.
struct SizeWish {
  std::size_t variable = 0;
  std::int64_t size = 0;
  std::string why;
};

// The table's variables have their roles.
std::vector<SizeWish> wishes_of(const StatedSizes& stated, const AxisTable& table,
                                const std::vector<PlannedInput>& inputs);

}  // namespace ort_runner
