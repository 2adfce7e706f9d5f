#include "analysis/run/set_groups.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "core/hash.hpp"

namespace ort_runner {
namespace {

std::string hash_of_hashes(Words hashes) {
  std::ranges::sort(hashes);
  const std::string all = fmt::format("{}", fmt::join(hashes, " "));
  std::span<const char> rest = all;
  return content_hash_of_stream([&] { return std::exchange(rest, {}); });
}

std::string origin_of(const std::vector<InputRecipe>& recipes) {
  for (const InputRecipe& recipe : recipes) {
    if (recipe.archive) return *recipe.archive;
    if (recipe.file) return std::filesystem::path(*recipe.file).parent_path();
  }
  return "";
}

double elements_of(const std::vector<Shape>& shapes) {
  double count = 0;
  for (const Shape& shape : shapes) count += static_cast<double>(element_count(shape).value_or(0));
  return count;
}

}  // namespace

std::vector<DataSetResult> data_set_results(const InputPlan& plan,
                                            const std::vector<Words>& hashes) {
  std::vector<DataSetResult> sets;
  for (std::size_t set = 0; plan.set_count() > 1 && set < plan.set_count(); ++set) {
    const std::vector<InputRecipe> recipes = plan.recipes(set);
    DataSetResult result{plan.cycle.empty() ? origin_of(recipes) : sizes_text(plan.cycle[set])};
    for (const InputRecipe& recipe : recipes) result.shapes.push_back(recipe.shape);
    if (set < hashes.size()) result.content_hash = hash_of_hashes(hashes[set]);
    sets.push_back(std::move(result));
  }
  return sets;
}

std::vector<SetGroup> groups_by_shape(const Run& run, const SetList& timed) {
  const auto& known = run.input_plan.sets;
  std::vector<SetGroup> groups;
  std::map<std::pair<double, std::vector<Shape>>, SetList> by_size;
  for (const std::size_t set : timed) {
    if (set < run.shapes.size()) {
      groups.push_back({sizes_text(run.shapes[set].dims), {set}});
    } else if (set < known.size()) {
      by_size[{elements_of(known[set].shapes), known[set].shapes}].push_back(set);
    } else {
      groups.push_back({set_name(run, set), {set}});
    }
  }
  if (by_size.empty()) return groups;
  // Masks and the like only follow the first input that varies.
  const std::vector<Shape>& smallest = by_size.begin()->first.second;
  const std::vector<Shape>& largest = by_size.rbegin()->first.second;
  const auto varying =
      static_cast<std::size_t>(std::ranges::mismatch(smallest, largest).in1 - smallest.begin());
  for (auto& [size, sets] : by_size) {
    const bool is_named = varying < std::min(size.second.size(), run.inputs.size());
    groups.push_back({is_named ? run.inputs[varying].name + " " + shape_text(size.second[varying])
                               : "all data sets",
                      std::move(sets)});
  }
  return groups;
}

std::string set_name(const Run& run, std::size_t set) {
  const auto& known = run.input_plan.sets;
  if (set < run.shapes.size()) return sizes_text(run.shapes[set].dims);
  if (set >= known.size()) return fmt::format("data set {}", set);
  return fmt::format("data set {} ({})", set,
                     std::filesystem::path(known[set].name).filename().string());
}

}  // namespace ort_runner
