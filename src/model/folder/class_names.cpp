#include "model/folder/class_names.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/error.hpp"
#include "model/folder/config_file.hpp"

namespace ort_runner {
namespace {

std::string loose_form(std::string_view name) {
  std::string form = lower_case(name);
  std::ranges::replace_if(form, [](char c) { return c == '_' || c == '-'; }, ' ');
  return std::string(trim(form));
}

}  // namespace

ClassNames::ClassNames(const ModelInfo& model) {
  const auto is_text = [](const ValueInfo& output) {
    return output.type.element == ElementType::kString;
  };
  if (std::ranges::any_of(model.outputs, is_text)) return;
  for (const ConfigFile& config : own_and_shared_configs(model, {"config.json"})) {
    // The keys of a list are its places.
    for (const auto& entry : config.at("id2label").items()) {
      if (entry.value().is_string()) add(entry.key(), entry.value().get_ref<const std::string&>());
    }
    origin_ = "id2label in " + config.name;
    if (!empty()) return;
  }
  if (!model.metadata.contains("names")) return;
  origin_ = "names in the model's metadata";
  // {0: 'person', 1: "potter's wheel"}
  for (std::string_view text = model.metadata.at("names");;) {
    const std::size_t open = text.find_first_of("'\"");
    const std::size_t close = open == std::string::npos ? open : text.find(text[open], open + 1);
    if (close == std::string::npos) return;
    add(text.substr(1), text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
}

void ClassNames::add(std::string_view number, std::string_view name) {
  constexpr std::uint64_t kMostClasses = 1 << 20;
  const auto place = leading_number(number);
  if (!place || *place >= kMostClasses) return;
  names_.resize(std::max<std::size_t>(names_.size(), *place + 1));
  names_[*place] = trim(name);
  std::set forms{loose_form(name)};
  for (const std::string_view synonym : split(name, ',')) forms.insert(loose_form(synonym));
  for (const std::string& form : forms) numbers_.emplace(form, *place);
}

std::vector<std::int64_t> ClassNames::numbers_of(const std::string& name) const {
  // By how closely they fit.
  std::map<std::array<bool, 3>, std::vector<std::int64_t>> found;
  const std::string form = loose_form(name);
  for (auto [at, end] = numbers_.equal_range(form); at != end; ++at) {
    const std::string& own = names_[static_cast<std::size_t>(at->second)];
    found[{own == name, lower_case(own) == lower_case(name), loose_form(own) == form}].push_back(
        at->second);
  }
  return found.empty() ? std::vector<std::int64_t>() : found.rbegin()->second;
}

std::int64_t ClassNames::number_of(const std::string& name, std::string_view place) const {
  const std::vector<std::int64_t> found = numbers_of(name);
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    throw bad_input(
        "the label of {} is '{}', and {} gives that name to the classes {} and {}. Give that "
        "label as the class's number.",
        place, name, origin_, found[0], found[1]);
  }
  Words names = names_;
  std::erase(names, "");
  const auto close = close_name(name, names);
  throw bad_input(
      "the label of {} is '{}', which is not among the classes of {} ({}). Give one of those, or "
      "the class's number.",
      place, name, origin_, close ? fmt::format("the nearest is '{}'", *close) : list_text(names));
}

}  // namespace ort_runner
