#include "analysis/run/set_groups.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "core/hash.hpp"
#include "spec/data_set_source.hpp"

namespace ort_runner {
namespace {

std::string hash_of_hashes(Words hashes) {
  std::ranges::sort(hashes);
  const std::string all = fmt::format("{}", fmt::join(hashes, " "));
  std::span<const char> rest = all;
  return content_hash_of_stream([&] { return std::exchange(rest, {}); });
}

double elements_of(const std::vector<Shape>& shapes) {
  double count = 0;
  for (const Shape& shape : shapes) count += static_cast<double>(element_count(shape).value_or(0));
  return count;
}

using AxisPlace = std::pair<std::size_t, std::size_t>;  // an input, and one of its axes

void add_differences(const std::vector<Shape>& first, const std::vector<Shape>& other,
                     std::set<AxisPlace>& varying) {
  for (std::size_t input = 0; input < std::min(first.size(), other.size()); ++input) {
    const Shape& a = first[input];
    const Shape& b = other[input];
    for (std::size_t axis = 0; axis < std::max(a.size(), b.size()); ++axis) {
      if (a.size() != b.size() || a[axis] != b[axis]) varying.insert({input, axis});
    }
  }
}

std::string group_name(const Run& run, const std::vector<Shape>& shapes,
                       const std::set<AxisPlace>& varying) {
  AxisSizes sizes;
  for (const auto& [input, axis] : varying) {
    if (input >= std::min(shapes.size(), run.inputs.size())) continue;
    const AxisNames names = run.inputs[input].symbolic_dims.value_or(AxisNames());
    if (axis >= std::min(names.size(), shapes[input].size()) || !names[axis])
      return run.inputs[input].name + " " + shape_text(shapes[input]);
    sizes.emplace(*names[axis], shapes[input][axis]);
  }
  return sizes_text(sizes);
}

}  // namespace

std::vector<DataSetResult> data_set_results(const InputPlan& plan,
                                            const std::vector<Words>& hashes) {
  std::vector<DataSetResult> sets;
  for (std::size_t set = 0; plan.set_count() > 1 && set < plan.set_count(); ++set) {
    DataSetResult result{data_set_source(plan, set).value_or("")};
    for (const InputRecipe& recipe : plan.recipes(set)) result.shapes.push_back(recipe.shape);
    if (set < hashes.size()) result.content_hash = hash_of_hashes(hashes[set]);
    sets.push_back(std::move(result));
  }
  return sets;
}

double largest_share(const InputPlan& plan) {
  double largest = 0;
  double all = 0;
  for (std::size_t set = 0; set < plan.set_count(); ++set) {
    double bytes = 1;  // so that sets of strings, whose size is not known here, count alike
    for (const InputRecipe& recipe : plan.recipes(set))
      bytes += static_cast<double>(byte_size(recipe.type, recipe.shape).value_or(0));
    largest = std::max(largest, bytes);
    all += bytes;
  }
  return largest / all;
}

SetList first_sets_alike(const InputPlan& plan) {
  std::map<std::vector<Shape>, std::size_t> firsts;
  SetList alike;
  for (std::size_t set = 0; set < plan.set_count(); ++set) {
    std::vector<Shape> shapes;
    for (const InputRecipe& recipe : plan.recipes(set)) shapes.push_back(recipe.shape);
    alike.push_back(firsts.try_emplace(std::move(shapes), set).first->second);
  }
  return alike;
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
  std::set<AxisPlace> varying;
  for (const auto& [size, sets] : by_size)
    add_differences(by_size.begin()->first.second, size.second, varying);
  for (auto& [size, sets] : by_size)
    groups.push_back({group_name(run, size.second, varying), std::move(sets)});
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
