#include "experiment/optimize/unit_worth.hpp"

#include <numeric>

#include "analysis/layers/harm.hpp"
#include "experiment/layers/stored_trials.hpp"
#include "experiment/loop/prepare_loop.hpp"
#include "inputs/sizes/planned_work.hpp"
#include "model/model_file.hpp"

namespace ort_runner {
namespace {

// A unit that multiplies nothing saves about this share of what an average one does.
constexpr double kLightShare = 0.1;
constexpr std::size_t kMostKindsTimed = 8;
constexpr double kTimingNoise = 0.05;

// In the copy and its float base, with every other stage as the original has it.
std::vector<Harm> harms_in(std::size_t stage, const std::string& recipe, Workshop& workshop,
                           Tryouts& tryouts, const Lab& lab) {
  constexpr std::size_t kFewestToWeigh = 3;
  const Console::Subtask without_progress(lab.console);
  std::vector<std::size_t> samples(
      std::min(std::max(tryouts.looks().front() / 2, kFewestToWeigh), tryouts.looks().back()));
  std::iota(samples.begin(), samples.end(), 0);
  const double start = lab.seconds();
  const auto save = [&](const Converted& converted) {
    if (lab.seconds() > tryouts.deadline_s) throw OutOfTime();
    lab.console.waiting("weighing the nodes of " + recipe, lab.seconds() - start);
    Words paths = stage_paths(*tryouts.subject().record.plan);
    paths[stage] = workshop.trial_file(stage, recipe, converted);
    return paths;
  };
  tryouts.rest();
  const Evaluation judging = tryouts.judging();
  StoredTrials trials({tryouts.subject(), tryouts.subject(), save}, judging, samples, lab);
  const Conversion& conversion = workshop.mixer_of(stage, recipe).conversion;
  return measure_harm(conversion, std::vector<bool>(conversion.units.size()), trials);
}

// By its multiplications where the shapes are known, and else by the size of its weights.
std::vector<double> shares_of_work(const Conversion& conversion, const std::string& base,
                                   const Plan& timed) {
  Work work;
  if (timed.files.stages.size() == 1 && !timed.traits().changes_shapes)
    work = planned_work(*read_model(base).graph, plan_of_one_call(timed));
  const bool is_counted = work.uncounted.empty() && work.macs > 0;
  std::vector<double> shares;
  shares.reserve(conversion.units.size());
  for (const ConvertedUnit& unit : conversion.units) {
    const double by_weights = unit.op_type == "Gather" ? 0 : static_cast<double>(unit.weight_bytes);
    shares.push_back(is_counted ? work.macs_by_node[unit.node] : by_weights);
  }
  const auto sum = [&] { return std::reduce(shares.begin(), shares.end()); };
  const double least = std::max(kLightShare * sum() / static_cast<double>(shares.size()), 1.0);
  for (double& share : shares) share = std::max(share, least);
  const double all = sum();
  for (double& share : shares) share /= all;
  return shares;
}

// With the bytes that it saves. `first` is the place of its stage's first unit.
UnitWorth worth_in_graph(const ConvertedUnit& unit, std::size_t first, bool in_bytes) {
  const std::uint64_t bytes = unit.weight_bytes - std::min(unit.converted_bytes, unit.weight_bytes);
  UnitWorth worth{.saving = static_cast<double>(bytes) + 1};
  if (!unit.is_static) return worth;
  for (const std::size_t reader : unit.after) worth.along.push_back(first + reader);
  if (in_bytes) return worth;
  worth.neighbours = worth.along;
  for (const std::size_t maker : unit.before) worth.neighbours.push_back(first + maker);
  return worth;
}

// One unit's time is lost in noise, but not that of all units of a kind. Where those save clearly
// more or less than their work suggests, the measurement wins.
void time_kinds(double cost, WeighedUnits& weighed, Workshop& workshop, Tryouts& tryouts) {
  std::map<std::tuple<std::size_t, std::string, bool, bool>, std::vector<std::size_t>> by_kind;
  for (std::size_t i = 0; i < weighed.units.size(); ++i) {
    const auto& [stage, unit] = weighed.units[i];
    by_kind[{stage, unit->op_type, unit->is_grouped, unit->weight_bytes > 0}].push_back(i);
  }
  if (by_kind.size() < 2) return;
  std::vector<std::vector<std::size_t>> kinds;
  kinds.reserve(by_kind.size());
  for (auto& [kind, units] : by_kind) kinds.push_back(std::move(units));
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& units) { return units.size(); });
  kinds.resize(std::min(kinds.size(), kMostKindsTimed));
  const Words whole = workshop.files_of(weighed.whole);
  const double noise = kTimingNoise * cost;
  for (const std::vector<std::size_t>& kind : kinds) {
    const double saving =
        cost * (tryouts.time_ratio(workshop.files_of(weighed.mix_without(kind)), whole) - 1);
    double expected = 0;
    for (const std::size_t unit : kind) expected += weighed.worths[unit].saving;
    if (std::abs(saving - expected) <= noise || expected <= 0) continue;
    const double believed = saving < -noise ? saving : std::max(saving, expected * kLightShare);
    for (const std::size_t unit : kind) weighed.worths[unit].saving *= believed / expected;
  }
}

}  // namespace

Mix WeighedUnits::mix_without(const std::vector<std::size_t>& gone, const Mix* safer) const {
  Mix mix = whole;
  std::vector<std::size_t> in_order = gone;
  std::ranges::sort(in_order);
  for (const std::size_t index : in_order) {
    const std::size_t stage = units[index].stage;
    std::optional<std::string> to;
    if (safer != nullptr && worths[index].saving >= 0 && (*safer)[stage].recipe != kOriginal)
      to = (*safer)[stage].recipe;
    if (to == mix[stage].recipe) continue;
    std::vector<GivenBack>& lists = mix[stage].given_back;
    auto list = std::ranges::find(lists, to, &GivenBack::to);
    if (list == lists.end()) list = lists.insert(list, {to});
    list->nodes.push_back(units[index].unit->node);
  }
  return mix;
}

WeighedUnits weigh_units(const CandidateField& field, std::size_t place, bool in_bytes,
                         const Plan& timed, Workshop& workshop, Tryouts& tryouts, const Lab& lab) {
  WeighedUnits weighed{field[place].stages};
  const bool needs_harms = field[place].outcome != Fate::kWithinBudget;
  for (std::size_t stage = 0; stage < weighed.whole.size(); ++stage) {
    const std::string& recipe = weighed.whole[stage].recipe;
    if (recipe == kOriginal) continue;
    const Conversion& conversion = workshop.mixer_of(stage, recipe).conversion;
    if (conversion.units.empty()) continue;
    const std::vector<Harm> harms = needs_harms ? harms_in(stage, recipe, workshop, tryouts, lab)
                                                : std::vector<Harm>(conversion.units.size());
    const auto shares = shares_of_work(conversion, workshop.base_file_of(stage, recipe), timed);
    const std::size_t first = weighed.units.size();
    for (std::size_t i = 0; i < conversion.units.size(); ++i) {
      const ConvertedUnit& unit = conversion.units[i];
      UnitWorth worth = worth_in_graph(unit, first, in_bytes);
      worth.harm = std::min(harms[i].error, 1.0);
      if (!in_bytes) worth.saving = shares[i];
      weighed.units.push_back({stage, &unit});
      weighed.worths.push_back(std::move(worth));
    }
  }
  double all = 0;
  for (const UnitWorth& worth : weighed.worths) all += worth.saving;
  const double saved = std::max(1 - field.cost_of(place, in_bytes), kTimingNoise);
  for (UnitWorth& worth : weighed.worths) worth.saving *= saved / all;
  if (!in_bytes) time_kinds(field.cost_of(place, false), weighed, workshop, tryouts);
  return weighed;
}

}  // namespace ort_runner
