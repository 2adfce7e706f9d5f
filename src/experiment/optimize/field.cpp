#include "experiment/optimize/field.hpp"

#include <ranges>

#include "analysis/judge/verdict.hpp"
#include "analysis/optimize/optimizing_result.hpp"
#include "core/bytes.hpp"
#include "model/model_file.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// The search's times can be this far off, so only a larger gap drops a candidate.
constexpr double kRoughness = 1.1;

// In budgets. A copy that is surely further off tells nobody anything.
constexpr double kHopelessOvershoot = 4;

std::uint64_t weight_bytes_in(const Words& paths) {
  std::uint64_t bytes = 0;
  for (const std::string& path : paths) {
    const ModelInfo model = read_model(path);
    for (const auto& [type, total] : model.weights.by_type) bytes += total.bytes;
  }
  return bytes;
}

}  // namespace

CandidateField::CandidateField(Workshop& workshop, const Goal& wanted, const Lab& lab)
    : goal(wanted),
      workshop_(workshop),
      lab_(lab),
      original_bytes_(static_cast<double>(
          std::max<std::uint64_t>(weight_bytes_in(workshop.files_of(workshop.unchanged())), 1))) {}

std::size_t CandidateField::place_for(const Mix& mix) {
  const auto place = static_cast<std::size_t>(
      std::ranges::find(candidates, mix, &FileCandidate::stages) - candidates.begin());
  if (place == candidates.size()) {
    candidates.push_back(
        {.number = place + 1, .recipe = mix_text(mix), .outcome = Fate::kNotJudged, .stages = mix});
  }
  return place;
}

std::size_t CandidateField::add_failure(const Mix& mix, const std::string& why) {
  const std::size_t place = place_for(mix);
  candidates[place] = {place + 1, mix_text(mix), Fate::kFailed, one_line(why)};
  candidates[place].stages = mix;
  announce(candidates[place]);
  return place;
}

std::size_t CandidateField::attempt(const Mix& mix, Depth depth) {
  try {
    const Words paths = workshop_.files_of(mix);
    const std::size_t place = place_for(mix);
    FileCandidate& one = candidates[place];
    if (one.outcome != Fate::kNotJudged || (one.samples > 0 && is_beaten(place))) return place;
    one.weight_bytes = weight_bytes_in(paths);
    const auto goes_on = [&] {
      const double most = depth == Depth::kUntilHopeless ? kHopelessOvershoot : allowed_share_;
      return depth != Depth::kFirstLook && !is_exact(one) && !is_beaten(place) &&
             forecast(one, candidates, goal.budget.value()).low <= most;
    };
    if (tryouts_ != nullptr) tryouts_->run(paths, one, goes_on);
    judge_all();
    announce(one);
    return place;
  } catch (const NoConverter& error) {
    // Without ONNX Runtime's own, there is nothing to search among.
    if (!workshop_.has_a_copy()) throw;
    return add_failure(mix, error.what());
  } catch (const Error& error) {
    return add_failure(mix, error.brief());
  } catch (const Malformed& problem) {
    return add_failure(mix, fmt::format("its graph cannot be read or spliced: {}", problem.what()));
  }
}

void CandidateField::reject(std::size_t place, std::string why) {
  candidates[place].outcome = Fate::kRejected;
  candidates[place].reason = std::move(why);
  announce(candidates[place]);
}

void CandidateField::take_over(std::vector<FileCandidate> earlier) {
  candidates = std::move(earlier);
  for (FileCandidate& one : candidates) {
    if (one.outcome == Fate::kChosen) one.outcome = Fate::kWithinBudget;
    if (!goal.budget || !one.budget_share) continue;
    one.budget_share = forecast(one, candidates, *goal.budget).high;
    if (one.outcome == Fate::kWithinBudget || one.outcome == Fate::kOverBudget)
      one.outcome = one.budget_share > 1 ? Fate::kOverBudget : Fate::kWithinBudget;
  }
}

void CandidateField::resume() {
  // Each attempt judges all of them again, so the outcome is read only when its turn comes.
  for (const std::size_t place : std::views::iota(std::size_t{0}, candidates.size())) {
    if (candidates[place].outcome == Fate::kNotJudged)
      attempt(Mix(candidates[place].stages), Depth::kUntilOverBudget);
  }
}

void CandidateField::distrust(std::size_t place) {
  constexpr double kSafer = 0.7;
  allowed_share_ = kSafer * std::min(allowed_share_, candidates[place].budget_share.value_or(1));
  judge_all();
}

bool CandidateField::has_figures(std::size_t place) const {
  return candidates[place].outcome != Fate::kFailed && candidates[place].samples > 0;
}

double CandidateField::cost_of(std::size_t place, bool in_bytes) const {
  const FileCandidate& one = candidates[place];
  return in_bytes ? static_cast<double>(one.weight_bytes.value_or(0)) / original_bytes_
                  : one.ratio.value_or(1);
}

double CandidateField::overshoot_of(std::size_t place) const {
  return forecast(candidates[place], candidates, goal.budget.value()).high /
         std::max(allowed_share_, 1e-9);
}

bool CandidateField::is_beaten(std::size_t place) const {
  const auto is_beaten_in = [&](bool in_bytes) {
    return cost_of(place, in_bytes) > cost_to_beat(in_bytes) * (in_bytes ? 1 : kRoughness);
  };
  return candidates[place].ratio > kRoughness ||
         (is_beaten_in(goal.counts_bytes()) && (!goal.has_memory_gate || is_beaten_in(true)));
}

// Each new candidate may tell more about the others.
void CandidateField::judge_all() {
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    FileCandidate& one = candidates[place];
    if (one.outcome == Fate::kFailed || one.outcome == Fate::kRejected) continue;
    if (tryouts_ == nullptr) one.outcome = Fate::kWithinBudget;
    if (!has_figures(place)) continue;
    const auto [low, high] = forecast(one, candidates, goal.budget.value());
    one.budget_share = std::isfinite(high) ? std::optional(high) : std::nullopt;
    const bool is_whole = one.samples >= tryouts_->looks().back() || is_exact(one);
    if (one.ratio > kRoughness) {
      one.outcome = Fate::kSlower;
    } else if (is_whole && (high <= allowed_share_ || (is_exact(one) && high <= 1))) {
      one.outcome = Fate::kWithinBudget;
    } else {
      one.outcome = is_whole || low > allowed_share_ ? Fate::kOverBudget : Fate::kNotJudged;
    }
  }
}

std::vector<std::size_t> CandidateField::within_budget() const {
  std::vector<std::size_t> places;
  for (const FileCandidate& one : candidates) {
    if (one.outcome == Fate::kWithinBudget) places.push_back(one.number - 1);
  }
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return cost_of(place); });
  return places;
}

double CandidateField::cost_to_beat(bool in_bytes) const {
  double least = 1;
  for (const std::size_t place : within_budget()) least = std::min(least, cost_of(place, in_bytes));
  return least;
}

std::optional<std::size_t> CandidateField::nearest_miss() const {
  constexpr double kWorthHaving = 0.95;
  const auto rank = [&](const FileCandidate& one) {
    const bool has_gain = cost_of(one.number - 1) < kWorthHaving && one.outcome != Fate::kSlower;
    const double overshoot = one.budget_share.value_or(1e9);
    return std::tuple(!one.ratio, !has_gain,
                      has_gain ? overshoot : one.ratio.value_or(1) * std::max(overshoot, 1.0));
  };
  const auto nearest = std::ranges::min_element(candidates, {}, rank);
  if (nearest == candidates.end() || !nearest->ratio) return std::nullopt;
  return nearest->number;
}

void CandidateField::announce(const FileCandidate& one) const {
  std::string text = fmt::format("{}: {}", one.recipe, name_of(one.outcome));
  if (one.ratio) text += fmt::format(", about {:.2f} times as fast", 1 / *one.ratio);
  if (one.answers.agreement)
    text += fmt::format(", {} agreement", share_text(*one.answers.agreement));
  if (one.reason) text += fmt::format(" ({})", *one.reason);
  if (tryouts_ != nullptr || one.reason)
    lab_.console.step(fmt::format("{:3.0f} s, number {}", lab_.seconds(), one.number), text);
}

}  // namespace ort_runner
