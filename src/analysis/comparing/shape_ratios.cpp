#include "analysis/comparing/shape_ratios.hpp"

#include "analysis/gates/gates.hpp"
#include "analysis/run/set_groups.hpp"

namespace ort_runner {
namespace {

// Hundreds of shapes, with a sample each in a process, could never all be shown to pass a gate.
constexpr std::size_t kMostBands = 8;
constexpr double kFarPast = 1.6;

std::vector<SetGroup> in_bands(const std::vector<SetGroup>& groups) {
  std::vector<SetGroup> bands;
  for (std::size_t band = 0; band < kMostBands; ++band) {
    const std::size_t first = band * groups.size() / kMostBands;
    const std::size_t last = ((band + 1) * groups.size() / kMostBands) - 1;
    SetGroup& joined = bands.emplace_back(groups[first]);
    if (last > first) joined.name += " to " + groups[last].name;
    for (std::size_t i = first + 1; i <= last; ++i)
      std::ranges::copy(groups[i].sets, std::back_inserter(joined.sets));
  }
  return bands;
}

ShapeRatio shape_ratio(const SetGroup& group, const Ratio& ratio, double margin) {
  ShapeRatio result{group.name, group.sets.size()};
  set_ratio(result, ratio, margin);
  return result;
}

// Sorted, so that the inputs' names and order do not count. Where a report lists no sets, only the
// first one is known.
std::vector<std::vector<Shape>> shapes_by_set(const Run& run) {
  std::vector<std::vector<Shape>> all;
  all.reserve(run.input_plan.sets.size());
  for (const DataSetResult& set : run.input_plan.sets) all.push_back(set.shapes);
  if (all.empty()) {
    all.emplace_back();
    for (const InputResult& input : run.inputs) all.front().push_back(input.shape);
  }
  for (std::vector<Shape>& shapes : all) std::ranges::sort(shapes);
  return all;
}

}  // namespace

SetPairs pair_sets(const Run& baseline, const Run& rival) {
  SetPairs pairs;
  if (have_same_shapes(baseline, rival)) {
    for (std::size_t set = 0; set < std::max<std::size_t>(baseline.input_plan.data_sets, 1); ++set)
      pairs[set] = set;
    return pairs;
  }
  std::multimap<std::vector<Shape>, std::size_t> unpaired;
  for (std::vector<Shape>& shapes : shapes_by_set(rival))
    unpaired.emplace(std::move(shapes), unpaired.size());
  const auto wanted = shapes_by_set(baseline);
  for (std::size_t set = 0; set < wanted.size(); ++set) {
    const auto found = unpaired.lower_bound(wanted[set]);
    if (found != unpaired.end() && found->first == wanted[set])
      pairs[set] = unpaired.extract(found).mapped();
  }
  return pairs;
}

bool have_same_shapes(const Run& baseline, const Run& rival) {
  const auto same = [](const DataSetResult& a, const DataSetResult& b) {
    return std::ranges::is_permutation(a.shapes, b.shapes);
  };
  const InputPlanResult& first = baseline.input_plan;
  const InputPlanResult& second = rival.input_plan;
  if (!first.sets.empty() && !second.sets.empty())
    return std::ranges::equal(first.sets, second.sets, same);
  return first.data_sets == second.data_sets &&
         std::ranges::is_permutation(baseline.inputs, rival.inputs, {}, &InputResult::shape,
                                     &InputResult::shape) &&
         std::ranges::equal(baseline.shapes, rival.shapes, {}, &ShapeResult::dims,
                            &ShapeResult::dims);
}

std::vector<ShapeRatio> shape_ratios(const Run& baseline, const Score& timed,
                                     const RatioOn& ratio_on, double alpha,
                                     const CompareSettings& settings) {
  SetList sets;
  for (const auto& [set, p50] : timed.by_set) sets.push_back(set);
  std::vector<SetGroup> groups = groups_by_shape(baseline, sets);
  if (groups.size() > kMostBands && baseline.shapes.empty()) groups = in_bands(groups);
  std::vector<ShapeRatio> ratios;
  const bool has_several = groups.size() > 1 || baseline.shapes.size() > 1;
  for (std::size_t i = 0; has_several && i < groups.size(); ++i) {
    ratios.push_back(
        shape_ratio(groups[i], ratio_on(groups[i].sets, alpha / static_cast<double>(groups.size())),
                    settings.margin));
  }
  const auto fails = [&](const ShapeRatio& one) {
    return speed_outcome(one, settings.fail_if_slower.value()) == GateOutcome::kFailed;
  };
  if (!settings.fail_if_slower || sets.size() == groups.size() ||
      std::ranges::any_of(ratios, fails))
    return ratios;
  std::optional<ShapeRatio> worst;
  for (const std::size_t set : sets) {
    const double limit = 1 + *settings.fail_if_slower;
    const Ratio alone = ratio_on({set}, alpha);
    if (!alone.interval || alone.interval->low <= 1 || alone.value <= limit) continue;
    const ShapeRatio one =
        shape_ratio({set_name(baseline, set), {set}},
                    ratio_on({set}, alpha / static_cast<double>(sets.size())), settings.margin);
    // Among so many, some are past the limit by chance, though not far past it.
    const bool stands_out = one.ratio_low > limit || one.ratio > limit * kFarPast;
    if (stands_out && (!worst || one.ratio > worst->ratio)) worst = one;
  }
  if (worst) ratios.push_back(*worst);
  return ratios;
}

}  // namespace ort_runner
