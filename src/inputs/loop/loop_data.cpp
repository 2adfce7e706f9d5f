#include "inputs/loop/loop_data.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/stage_graph.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {

void check_input_flags(const std::vector<ValueInfo>& all, const KeyValues& supplied,
                       const InputSettings& settings, std::vector<Warning>& warnings) {
  if (!settings.dim_cycles.empty()) {
    throw bad_input(
        "a loop keeps its sizes from call to call, so --dim {} takes one size. For prompts of "
        "several lengths, use --prompt-tokens.",
        settings.dim_cycles.begin()->first);
  }
  const auto check = [&](std::string_view flag, const auto& named) {
    for (const auto& [name, value] : named) {
      if (supplied.contains(name)) {
        throw bad_input("{} cannot set '{}', which the loop supplies ({}). Drop the flag.", flag,
                        name, supplied.at(name));
      }
      if (!position_of(all, name)) refuse_unknown_name(flag, name, "input", all);
    }
  };
  check("--input", settings.files);
  check("--value", settings.values);
  check("--range", settings.ranges);
  check("--shape", settings.shapes);
  check_shape_flags(all, settings, warnings);
}

InputSettings settings_for(const std::vector<ValueInfo>& inputs, InputSettings settings) {
  const auto is_other = [&](const auto& entry) { return !position_of(inputs, entry.first); };
  std::erase_if(settings.files, is_other);
  std::erase_if(settings.values, is_other);
  std::erase_if(settings.ranges, is_other);
  std::erase_if(settings.shapes, is_other);
  return settings;
}

void add_plan_warnings(const std::vector<Warning>& added, std::vector<Warning>& warnings) {
  for (const Warning& warning : added) {
    if (!warning.code.is("unknown_dim") && std::ranges::count(warnings, warning) == 0) {
      warnings.push_back(warning);
    }
  }
}

bool has_given_values(const std::string& input, const InputSettings& settings) {
  return settings.files.contains(input) || settings.values.contains(input) ||
         settings.ranges.contains(input);
}

}  // namespace ort_runner
