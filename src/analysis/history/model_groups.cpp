#include "analysis/history/model_groups.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

// So many runs in one place make it a model's home, and so many places make them checkouts.
constexpr std::size_t kFewestForAHabit = 3;

// The folders of a path and its file, less a hub's revision and a model server's version.
using ModelPlace = Words;
using RunsByPlace = std::map<ModelPlace, std::size_t>;

ModelPlace model_place(const std::string& path) {
  ModelPlace place;
  for (std::string_view part : split(path, '/')) {
    if (place.size() > 1 && place.back() == "snapshots" &&
        place[place.size() - 2].starts_with("models--")) {
      place.pop_back();
      place.back().erase(0, std::string_view("models--").size());
    } else if (part.find_first_not_of("0123456789") != std::string_view::npos) {
      place.emplace_back(part);
    }
  }
  return place;
}

// The last `count` folders, passing over those such as onnx/.
std::string naming_folders(const ModelPlace& place, std::size_t count) {
  Words names;
  for (std::size_t i = place.size(); i > 1 && names.size() < count; --i) {
    if (name_of_model("/" + place[i - 2] + "/model.onnx") != "model")
      names.insert(names.begin(), place[i - 2]);
  }
  return fmt::to_string(fmt::join(names, "/"));
}

// Places at which one hash was seen hold one model, so their runs all get the first one.
std::vector<ModelPlace> first_places(std::vector<ModelPlace> places,
                                     std::span<const ModelSighting> runs) {
  std::map<std::string, ModelPlace> by_hash;
  std::map<ModelPlace, ModelPlace> moved_from;
  const auto origin_of = [&](ModelPlace place) {
    while (moved_from.contains(place)) place = moved_from.at(place);
    return place;
  };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].hash.empty()) continue;
    const ModelPlace first = origin_of(by_hash.emplace(runs[i].hash, places[i]).first->second);
    if (const ModelPlace own = origin_of(places[i]); own != first) moved_from[own] = first;
  }
  for (ModelPlace& place : places) place = origin_of(place);
  return places;
}

RunsByPlace::const_iterator most_used(const RunsByPlace& places) {
  return std::ranges::max_element(places, {}, &RunsByPlace::value_type::second);
}

bool has_a_home(const RunsByPlace& places) {
  std::size_t runs = 0;
  for (const auto& [place, count] : places) runs += count;
  const std::size_t most = most_used(places)->second;
  return most >= kFewestForAHabit && most * 2 > runs;
}

// A model that gets a new checkout for each job shares neither a place nor a hash with its next
// version. Returns the model that each such version belongs to.
std::map<ModelPlace, ModelPlace> versions_in_checkouts(
    const std::map<ModelPlace, RunsByPlace>& models) {
  std::map<ModelPlace, std::set<std::string>> names;
  for (const auto& [model, places] : models) {
    if (has_a_home(places)) continue;
    for (const auto& [place, count] : places) names[model].insert(naming_folders(place, 1));
  }
  const bool names_are_checkouts = std::ranges::any_of(
      names, [](const auto& entry) { return entry.second.size() >= kFewestForAHabit; });
  std::map<std::string, std::vector<ModelPlace>> by_name;
  for (const auto& [model, own] : names) {
    const bool keeps_its_name = own.size() == 1 && models.at(model).size() > 1;
    by_name[names_are_checkouts && !keeps_its_name ? "" : *own.begin()].push_back(model);
  }
  std::map<ModelPlace, ModelPlace> belongs_to;
  for (const auto& [name, versions] : by_name) {
    std::size_t places = 0;
    for (const ModelPlace& version : versions) places += models.at(version).size();
    if (places < kFewestForAHabit) continue;
    for (const ModelPlace& version : versions) belongs_to[version] = versions.front();
  }
  return belongs_to;
}

// As few folders as set each model apart, or else its whole path.
std::map<ModelPlace, std::string> telling_folders(const std::map<ModelPlace, RunsByPlace>& models) {
  std::map<ModelPlace, std::string> labels;
  std::size_t deepest = 0;
  for (const auto& [model, places] : models)
    deepest = std::max(deepest, most_used(places)->first.size());
  for (std::size_t count = 1; count < deepest && labels.size() < models.size(); ++count) {
    std::map<std::string, std::vector<ModelPlace>> users;
    for (const auto& [model, places] : models)
      users[naming_folders(most_used(places)->first, count)].push_back(model);
    for (const auto& [label, own] : users) {
      if (own.size() == 1 && !label.empty()) labels.emplace(own.front(), label);
    }
  }
  for (const auto& [model, places] : models)
    labels.emplace(model, fmt::to_string(fmt::join(most_used(places)->first, "/")));
  return labels;
}

}  // namespace

Words model_labels(std::span<const ModelSighting> runs) {
  std::vector<ModelPlace> places;
  places.reserve(runs.size());
  for (const ModelSighting& run : runs) places.push_back(model_place(run.path));
  std::vector<ModelPlace> model_of = first_places(places, runs);
  const auto models = [&] {
    std::map<ModelPlace, RunsByPlace> all;
    for (std::size_t i = 0; i < runs.size(); ++i) ++all[model_of[i]][places[i]];
    return all;
  };
  const auto belongs_to = versions_in_checkouts(models());
  for (ModelPlace& model : model_of) {
    if (belongs_to.contains(model)) model = belongs_to.at(model);
  }
  const auto folders = telling_folders(models());
  Words labels;
  labels.reserve(runs.size());
  for (const ModelPlace& model : model_of)
    labels.push_back(folders.size() > 1 ? folders.at(model) : "");
  return labels;
}

}  // namespace ort_runner
