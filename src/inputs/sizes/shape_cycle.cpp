#include "inputs/sizes/shape_cycle.hpp"

#include "core/error.hpp"

namespace ort_runner {

std::vector<AxisSizes> cycled_sizes(const InputSettings& settings) {
  if (settings.dim_cycles.empty()) return {};
  std::vector<AxisSizes> all(1);
  for (const auto& [axis, sizes] : settings.dim_cycles) {
    if (all.size() * sizes.size() > kMostCycledShapes) {
      throw bad_input("the sizes of --dim make more than {} shapes. Give fewer.",
                      kMostCycledShapes);
    }
    std::vector<AxisSizes> longer;
    for (const AxisSizes& start : all) {
      for (const std::int64_t size : sizes) longer.emplace_back(start)[axis] = size;
    }
    all = std::move(longer);
  }
  return all;
}

InputSettings settings_at(InputSettings settings, const AxisSizes& sizes) {
  settings.dim_cycles.clear();
  for (const auto& [axis, size] : sizes) settings.dims[axis] = size;
  return settings;
}

void set_cycled_shape(InputPlan& plan, std::size_t position, InputPlan planned) {
  plan.further_sets.resize(plan.cycle.size() - 1);
  if (position == 0) {
    if (plan.inputs.empty()) plan.axis_sizes = planned.axis_sizes;
    plan.inputs = std::move(planned.inputs);
    plan.stated = std::move(planned.stated);
    plan.dependences = std::move(planned.dependences);
  } else {
    plan.further_sets.at(position - 1) = planned.recipes();
  }
  std::erase_if(plan.axis_sizes, [&](const auto& entry) {
    const auto same = planned.axis_sizes.find(entry.first);
    return same == planned.axis_sizes.end() || same->second != entry.second;
  });
}

}  // namespace ort_runner
