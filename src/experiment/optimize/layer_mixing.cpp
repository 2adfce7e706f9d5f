#include "experiment/optimize/layer_mixing.hpp"

#include "core/bytes.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostSeeds = 3;

// As a share of the cost to beat. No timing here can tell less.
constexpr double kGainWorthATrial = 0.03;

// In budgets, for a copy that is broken.
constexpr double kLargestOvershoot = 100;

}  // namespace

std::vector<std::size_t> LayerMixing::whole_copies() const {
  std::vector<std::size_t> places;
  for (const FileCandidate& one : field_.candidates) {
    const bool is_whole = std::ranges::all_of(
        one.stages, [](const StageMix& stage) { return stage.given_back.empty(); });
    if (is_whole && field_.has_figures(one.number - 1) && !is_exact(one) &&
        one.outcome != Fate::kSlower)
      places.push_back(one.number - 1);
  }
  return places;
}

// The cheapest copy, where ten times the loss weighs as much as a fifth of the cost. One that was
// tried stands for those that are no cheaper and no safer.
std::optional<std::size_t> LayerMixing::next_seed(const std::vector<std::size_t>& done,
                                                  bool in_bytes) const {
  const auto distance = [&](std::size_t place) {
    return std::max(field_[place].distance.value_or(1), 1e-6);
  };
  std::vector<std::size_t> places = whole_copies();
  std::erase_if(places, [&](std::size_t place) {
    const double cost = field_.cost_of(place, in_bytes);
    const auto stands_for_it = [&](std::size_t other) {
      return field_.cost_of(other, in_bytes) <= cost * 1.1 &&
             distance(other) <= distance(place) * 1.1;
    };
    return cost > field_.cost_to_beat(in_bytes) || cost > 1 - kGainWorthATrial ||
           std::ranges::any_of(done, stands_for_it);
  });
  if (places.empty()) return std::nullopt;
  return std::ranges::min(places, {}, [&](std::size_t place) {
    return std::log(field_.cost_of(place, in_bytes)) + (0.2 * std::log10(distance(place)));
  });
}

// The cheapest whole copy that is likely to be within the budget, and has the seed's float nodes.
std::optional<std::size_t> LayerMixing::safer_than(std::size_t seed, bool in_bytes) {
  std::vector<std::size_t> places = whole_copies();
  std::erase_if(places, [&](std::size_t place) {
    const Mix& ours = field_[seed].stages;
    const Mix& theirs = field_[place].stages;
    for (std::size_t stage = 0; stage < ours.size(); ++stage) {
      if (ours[stage].recipe != kOriginal && theirs[stage].recipe != kOriginal &&
          workshop_.base_file_of(stage, ours[stage].recipe) !=
              workshop_.base_file_of(stage, theirs[stage].recipe))
        return true;
    }
    return field_.overshoot_of(place) > 1 || field_.cost_of(place, in_bytes) > 1 - kGainWorthATrial;
  });
  if (places.empty()) return std::nullopt;
  return std::ranges::min(places, {},
                          [&](std::size_t place) { return field_.cost_of(place, in_bytes); });
}

void LayerMixing::improve(std::size_t seed, bool in_bytes) {
  using enum CandidateField::Depth;
  const bool is_within = field_[seed].outcome == Fate::kWithinBudget;
  auto known = weighed_.find({seed, in_bytes});
  const auto has_harm = [](const UnitWorth& worth) { return worth.harm > 0; };
  if (known == weighed_.end() ||
      (!is_within && std::ranges::none_of(known->second.worths, has_harm))) {
    known = weighed_
                .insert_or_assign({seed, in_bytes}, weigh_units(field_, seed, in_bytes, timed_,
                                                                workshop_, tryouts_, lab_))
                .first;
  }
  const WeighedUnits& weighed = known->second;
  const std::vector<Rung> ladder = ladder_of(weighed.worths);
  const std::size_t lowest =
      field_.attempt(weighed.mix_without(ladder.front().units), kUntilOverBudget);
  if (field_[lowest].outcome == Fate::kWithinBudget || is_within) return;

  const double start = field_.cost_of(seed, in_bytes);
  const auto climb_to = [&](const Mix* safer, double end) {
    // Towards a safer copy, a unit gives up only a part of what it saves.
    const double scale = std::max(end - start, 1e-3) / std::max(ladder.back().cost, 1e-3);
    const double to_beat = field_.cost_to_beat(in_bytes);
    const auto overshoot_at = [&](const Rung& rung) {
      const std::size_t place =
          field_.attempt(weighed.mix_without(rung.units, safer), kUntilOverBudget);
      const Fate fate = field_[place].outcome;
      if (fate == Fate::kOverBudget || fate == Fate::kRejected)
        return std::clamp(field_.overshoot_of(place), 1.01, kLargestOvershoot);
      return fate == Fate::kWithinBudget ? std::min(field_.overshoot_of(place), 1.0) : 0;
    };
    climb(ladder, {std::min(field_.overshoot_of(seed), kLargestOvershoot),
                   ((to_beat * (1 - kGainWorthATrial)) - start) / scale,
                   kGainWorthATrial * to_beat / scale, overshoot_at});
  };
  if (const auto safer = safer_than(seed, in_bytes)) {
    const Mix mix = field_[*safer].stages;
    climb_to(&mix, field_.cost_of(*safer, in_bytes));
  }
  climb_to(nullptr, 1);
}

void LayerMixing::run(bool in_bytes) {
  std::vector<std::size_t> done;
  while (done.size() < kMostSeeds) {
    const auto seed = next_seed(done, in_bytes);
    if (!seed) return;
    done.push_back(*seed);
    // A row that names no node stands for all the mixes that could not be made.
    Mix unmade = field_[*seed].stages;
    for (StageMix& stage : unmade) stage.given_back.emplace_back();
    try {
      improve(*seed, in_bytes);
    } catch (const Error& error) {
      field_.add_failure(unmade, "its nodes could not be weighed: " + error.brief());
    } catch (const Malformed& problem) {
      field_.add_failure(unmade, fmt::format("it cannot be spliced: {}", problem.what()));
    }
  }
}

}  // namespace ort_runner
