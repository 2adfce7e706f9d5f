#include "inputs/plan/defaults.hpp"

#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "inputs/plan/archive_inputs.hpp"
#include "inputs/plan/data_files.hpp"

namespace ort_runner {

void take_given_defaults(const InputSettings& settings, ModelInfo& model) {
  if (model.inputs_with_defaults.empty()) return;
  std::set<std::string> given;
  for (const KeyValues* flag : {&settings.values, &settings.ranges, &settings.files}) {
    for (const auto& [name, value] : *flag) given.insert(name);
  }
  std::set<std::string> all;
  for (const auto* inputs : {&model.inputs, &model.inputs_with_defaults}) {
    for (const ValueInfo& input : *inputs) all.insert(input.name);
  }
  for (const std::string& path : data_set_paths(settings)) {
    if (std::error_code unreadable; !std::filesystem::is_directory(path, unreadable)) {
      given.merge(names_in_archive(path, all));
    }
  }
  for (ValueInfo& input : std::exchange(model.inputs_with_defaults, {})) {
    const bool is_given = given.contains(input.name);
    if (is_given && !model.can_override_defaults()) {
      throw bad_input(
          "'{}' is a weight, which a model of IR version {} cannot be fed. Leave it out, or set "
          "the "
          "model's ir_version to 4.",
          input.name, model.ir_version);
    }
    (is_given ? model.inputs : model.inputs_with_defaults).push_back(std::move(input));
  }
}

}  // namespace ort_runner
