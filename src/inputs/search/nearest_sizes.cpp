#include "inputs/search/nearest_sizes.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace ort_runner {
namespace {

using enum SizeOrigin;
using Works = std::function<bool(std::int64_t)>;

constexpr std::int64_t kNearbySizes = 128;
constexpr std::size_t kTrialsForABaseline = 200;

// `direction` is 1 or -1, and `good` a size that works.
std::optional<std::int64_t> nearest(std::int64_t bad, std::int64_t direction, std::int64_t good,
                                    const Works& works) {
  const bool lies_that_way = (good - bad) * direction > 0;
  for (std::int64_t step = 1; step <= kNearbySizes && bad + (step * direction) > 0; ++step) {
    const std::int64_t size = bad + (step * direction);
    if (works(size)) return direction > 0 ? round_off(size, works) : size;
  }
  if (!lies_that_way) return std::nullopt;
  while (std::abs(good - bad) > 1) {
    const std::int64_t middle = good + ((bad - good) / 2);
    (works(middle) ? good : bad) = middle;
  }
  return direction > 0 ? round_off(good, works) : good;
}

// The flag that gives the variable another size.
std::string flag_for(const Planner& planner, const AxisTable& sizes, std::size_t variable) {
  std::vector<PlannedInput> inputs = planner.inputs();
  sizes.apply(inputs);
  for (const AxisSlot& slot : sizes.slots()) {
    const PlannedInput& input = inputs[slot.input];
    const bool has_name =
        input.declared.axes && !input.declared.axes->at(slot.position).name.empty();
    if (slot.variable != variable || has_name) continue;
    return "--shape " +
           shell_word(fmt::format("{}={}", input.recipe.name, fmt::join(input.recipe.shape, "x")));
  }
  const AxisVariable& named = sizes.variables()[variable];
  return "--dim " + shell_word(fmt::format("{}={}", named.label, named.size));
}

// The sizes of a file cannot be tried any other way.
std::vector<std::size_t> given_variables(const Planner& planner) {
  const AxisTable& sizes = planner.flag_sizes();
  std::set<std::size_t> of_files;
  for (const AxisSlot& slot : sizes.slots()) {
    if (planner.inputs()[slot.input].recipe.is_read()) of_files.insert(slot.variable);
  }
  std::vector<std::size_t> given;
  for (std::size_t i = 0; i < sizes.variables().size(); ++i) {
    if (sizes.variables()[i].origin == kGiven && !of_files.contains(i)) given.push_back(i);
  }
  return given;
}

}  // namespace

void find_nearest_sizes(Planner& planner, InputSearcher& searcher, const Trial& trial,
                        std::vector<std::string>& advice) {
  const AxisTable& asked = planner.flag_sizes();
  const std::vector<std::size_t> given = given_variables(planner);
  if (given.empty()) return;
  std::optional<Candidate> working = Candidate{asked.with(given, 1, kDefault)};
  planner.fitter().fit(working->sizes);
  if (const auto complaint = trial(planner.plan(*working))) {
    working = searcher.search(*working, *complaint, kTrialsForABaseline);
  }
  if (!working) return;

  // Each given size is put back where it does no harm; those that are left are to blame.
  for (const std::size_t i : given) working->sizes.variable(i).origin = kGiven;
  const auto with = [&](std::size_t variable, std::int64_t size) {
    Candidate changed = *working;
    changed.sizes = changed.sizes.with({variable}, size, kGiven);
    return changed;
  };
  std::vector<std::size_t> rejected;
  for (const std::size_t i : given) {
    if (Candidate restored = with(i, asked.variables()[i].size); searcher.works(restored)) {
      working = std::move(restored);
    } else {
      rejected.push_back(i);
    }
  }
  for (const std::size_t i : rejected) {
    const AxisVariable& variable = asked.variables()[i];
    const Works works = [&](std::int64_t size) {
      Candidate changed = with(i, size);
      return searcher.works(changed);
    };
    std::vector<std::int64_t> sizes;
    advice.emplace_back();
    for (const std::int64_t direction : {-1, 1}) {
      const auto size =
          nearest(variable.size, direction, working->sizes.variables()[i].size, works);
      if (!size) continue;
      sizes.push_back(*size);
      advice.back() = fmt::format(
          "{} cannot be {}. The nearest that {} {}, as in {}", variable.label, variable.size,
          sizes.size() == 1 ? "works is" : "work are", fmt::join(sizes, " and "),
          flag_for(planner, with(i, sizes.front()).sizes, i));
    }
    if (sizes.empty()) advice.pop_back();
  }
}

}  // namespace ort_runner
