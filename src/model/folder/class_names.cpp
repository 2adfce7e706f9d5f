#include "model/folder/class_names.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "model/folder/config_file.hpp"

namespace ort_runner {

ClassNames::ClassNames(const ModelInfo& model) {
  const auto is_text = [](const ValueInfo& output) {
    return output.type.element == ElementType::kString;
  };
  if (std::ranges::any_of(model.outputs, is_text)) return;
  for (const ConfigFile& config : own_and_shared_configs(model, {"config.json"})) {
    // The keys of a list are its places.
    for (const auto& entry : config.at("id2label").items()) {
      const auto number = leading_number(entry.key());
      if (!number || !entry.value().is_string()) continue;
      const std::string name(trim(entry.value().get_ref<const std::string&>()));
      numbers_.emplace(lower_case(name), std::pair(name, static_cast<std::int64_t>(*number)));
    }
    origin_ = "id2label in " + config.name;
    if (!empty()) return;
  }
}

std::int64_t ClassNames::number_of(const std::string& name, std::string_view place) const {
  std::vector<std::int64_t> alike;
  std::vector<std::int64_t> same;
  for (auto [at, end] = numbers_.equal_range(lower_case(name)); at != end; ++at)
    (at->second.first == name ? same : alike).push_back(at->second.second);
  const std::vector<std::int64_t>& found = same.empty() ? alike : same;
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    throw bad_input(
        "the label of {} is '{}', and {} gives that name to the classes {} and {}. Give that "
        "label as the class's number.",
        place, name, origin_, found[0], found[1]);
  }
  Words names;
  for (const auto& [key, entry] : numbers_) names.push_back(entry.first);
  const auto close = close_name(name, names);
  throw bad_input(
      "the label of {} is '{}', which is not among the classes of {} ({}). Give one of those, or "
      "the class's number.",
      place, name, origin_, close ? fmt::format("the nearest is '{}'", *close) : list_text(names));
}

}  // namespace ort_runner
