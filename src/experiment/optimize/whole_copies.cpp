#include "experiment/optimize/whole_copies.hpp"

namespace ort_runner {
namespace {

using Depth = CandidateField::Depth;

// A copy that saves less than this of the original's cost is not worth its loss.
constexpr double kLeastSaving = 0.03;
constexpr std::size_t kMostCombinations = 8;

std::vector<std::size_t> changed_stages(const Mix& mix) {
  std::vector<std::size_t> stages;
  for (std::size_t stage = 0; stage < mix.size(); ++stage) {
    if (mix[stage].recipe != kOriginal) stages.push_back(stage);
  }
  return stages;
}

// Whether the rest of its family, which is no faster, could still be the best.
bool has_promise(const CandidateField& field, std::size_t place) {
  const bool counts_bytes = field.goal.counts_bytes() || field.goal.has_memory_gate;
  const auto has_a_chance = [&](bool in_bytes) {
    const double cost = field.cost_of(place, in_bytes);
    const auto outclasses = [&](const FileCandidate& other) {
      return field.has_figures(other.number - 1) &&
             changed_stages(other.stages) == changed_stages(field[place].stages) &&
             field.cost_of(other.number - 1, in_bytes) < cost * 1.1 &&
             3 * other.distance.value_or(1) < field[place].distance;
    };
    return cost < field.cost_to_beat(in_bytes) - kLeastSaving &&
           std::ranges::none_of(field.candidates, outclasses);
  };
  return has_a_chance(field.goal.counts_bytes()) || (counts_bytes && has_a_chance(true));
}

void try_family(const Family& family, std::size_t stage, Workshop& workshop,
                CandidateField& field) {
  Mix mix = workshop.unchanged();
  const Depth depth = mix.size() > 1 ? Depth::kFirstLook : Depth::kUntilHopeless;
  std::vector<std::size_t> tried;
  for (const std::string& recipe : family) {
    const auto promises = [&](std::size_t place) { return has_promise(field, place); };
    if (!tried.empty() && std::ranges::none_of(tried, promises)) return;
    // One row is enough to say that nothing could be fused.
    if (const std::string base = float_base_of(recipe);
        base != kPrepared && workshop.has_failed(stage, base))
      continue;
    mix[stage].recipe = recipe;
    if (const std::size_t place = field.attempt(mix, depth); field.has_figures(place))
      tried.push_back(place);
  }
}

// Each stage's best family comes before any stage's second, in case time runs out.
void try_families(const std::vector<std::vector<Family>>& by_stage, Workshop& workshop,
                  CandidateField& field) {
  std::size_t most = 0;
  for (const auto& families : by_stage) most = std::max(most, families.size());
  for (std::size_t rank = 0; rank < most; ++rank) {
    for (std::size_t stage = 0; stage < by_stage.size(); ++stage) {
      if (rank < by_stage[stage].size()) try_family(by_stage[stage][rank], stage, workshop, field);
    }
  }
}

StageMakeup makeup_of(const Plan& original, std::size_t stage, const Workshop& workshop) {
  const StageModel& own = original.files.stages[stage];
  return {*own.model.graph, original.traits().changes_shapes && own.role != StageRole::kEncoder,
          workshop.has_samples_for(stage)};
}

// They lose nothing, so each stage's come on top of the last stage's.
void try_exact_copies(const Plan& original, Workshop& workshop, CandidateField& field) {
  Mix mix = workshop.unchanged();
  for (std::size_t stage = 0; stage < mix.size(); ++stage) {
    Mix next = mix;
    for (const std::string& recipe : exact_recipes(makeup_of(original, stage, workshop))) {
      next[stage].recipe = recipe;
      if (field[field.attempt(next, Depth::kUntilOverBudget)].outcome != Fate::kFailed) mix = next;
    }
  }
}

struct Combination {
  Mix mix;
  double cost = 1;
  double error = 0;  // as a power, so that those of the stages add up
};

// Those that no other beats in both, the cheapest first.
std::vector<Combination> unbeaten(std::vector<Combination> all) {
  std::ranges::stable_sort(all, {}, &Combination::cost);
  std::vector<Combination> kept;
  for (Combination& one : all) {
    if (kept.empty() || one.error < kept.back().error) kept.push_back(std::move(one));
  }
  return kept;
}

}  // namespace

void try_whole_copies(const Plan& original, const Target& target, Workshop& workshop,
                      CandidateField& field) {
  const auto& stages = original.files.stages;
  std::vector<std::vector<Family>> families;
  for (std::size_t stage = 0; field.goal.budget && stage < stages.size(); ++stage)
    families.push_back(lossy_families(makeup_of(original, stage, workshop), target));
  try_families(families, workshop, field);
  // A session makes most of these changes itself, so they seldom gain as much as this.
  constexpr double kMostExactGain = 0.8;
  if (field.cost_to_beat(field.goal.counts_bytes()) > kMostExactGain)
    try_exact_copies(original, workshop, field);
}

void try_stages_together(const Mix& unchanged, CandidateField& field) {
  std::vector<Combination> combinations{{unchanged}};
  for (std::size_t stage = 0; stage < unchanged.size(); ++stage) {
    std::vector<Combination> longer = combinations;
    for (const FileCandidate& one : field.candidates) {
      const std::size_t place = one.number - 1;
      if (!field.has_figures(place) || one.outcome == Fate::kSlower ||
          changed_stages(one.stages) != std::vector{stage} ||
          field.cost_of(place) > 1 - kLeastSaving)
        continue;
      for (Combination next : combinations) {
        next.mix[stage] = one.stages[stage];
        next.cost -= 1 - field.cost_of(place);
        next.error += std::pow(one.distance.value_or(1), 2);
        longer.push_back(std::move(next));
      }
    }
    combinations = unbeaten(std::move(longer));
  }
  std::erase_if(combinations, [&](const Combination& one) { return one.mix == unchanged; });
  const std::size_t count = std::min(combinations.size(), kMostCombinations);
  for (std::size_t i = 0; i < count; ++i) {
    const Mix& mix =
        combinations[i * (combinations.size() - 1) / std::max<std::size_t>(count - 1, 1)].mix;
    if (field[field.attempt(mix, Depth::kUntilOverBudget)].outcome == Fate::kWithinBudget) return;
  }
}

}  // namespace ort_runner
