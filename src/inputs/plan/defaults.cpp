#include "inputs/plan/overrides.hpp"

#include "core/error.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"

namespace ort_runner {

void take_given_defaults(const InputSettings& settings, ModelInfo& model) {
  if (model.inputs_with_defaults.empty()) return;
  NameSet held;
  NameSet defaults;
  for (const ValueInfo& input : model.inputs_with_defaults) defaults.insert(input.name);
  NameSet all = defaults;
  for (const ValueInfo& input : model.inputs) all.insert(input.name);
  if (!model.can_override_defaults()) defaults.clear();
  for (const std::string& path : data_paths(settings.archives))
    held.merge(names_in_archive(path, all, defaults));
  for (ValueInfo& input : std::exchange(model.inputs_with_defaults, {})) {
    const bool is_given = held.contains(input.name) || has_given_values(input.name, settings);
    if (is_given && !model.can_override_defaults()) {
      throw bad_input(
          "'{}' is a weight, which a model of IR version {} cannot be fed. Leave it out, or set "
          "the model's ir_version to 4.",
          input.name, model.ir_version);
    }
    (is_given ? model.inputs : model.inputs_with_defaults).push_back(std::move(input));
  }
}

}  // namespace ort_runner
