#include "analysis/comparing/score.hpp"

#include <cmath>

#include "analysis/run/run_result.hpp"
#include "analysis/statistics/series.hpp"

namespace ort_runner {
namespace {

double pooled_score(const ProcessRecord& process, Objective objective) {
  const Times times = times_of(process.samples);
  if (objective == Objective::kTail) return quantile(times, 0.99);
  if (objective == Objective::kThroughput) return mean_of(times);
  if (objective == Objective::kMemory)
    return static_cast<double>(footprint_of(process).value_or(0));
  return process.usage.value().cpu_seconds / static_cast<double>(times.size());
}

void total_up(Score& score) {
  double sum = 0;
  for (const auto& [set, value] : score.by_set) sum += value;
  score.log_of_all = std::log(sum / static_cast<double>(score.by_set.size()));
}

double log_on(const Score& score, const SetList& sets) {
  double sum = 0;
  for (const std::size_t set : sets) sum += score.by_set.at(set);
  return sets.empty() ? score.log_of_all : std::log(sum / static_cast<double>(sets.size()));
}

}  // namespace

std::optional<Score> score_of(const ProcessRecord& process, Objective objective) {
  if (process.failure || process.samples.empty()) return std::nullopt;
  Score score{.fewest_samples = process.samples.size()};
  if (objective == Objective::kLatency) {
    for (const auto& [set, times] : times_by_set(process.samples)) {
      score.by_set[set] = median(times);
      score.fewest_samples = std::min(score.fewest_samples, times.size());
    }
  } else {
    score.by_set[0] = pooled_score(process, objective);
  }
  if (std::ranges::any_of(score.by_set, [](const auto& entry) { return entry.second <= 0; }))
    return std::nullopt;
  total_up(score);
  return score;
}

void renumber_sets(Scores& scores, const std::map<std::size_t, std::size_t>& numbers) {
  for (auto& [round, score] : scores) {
    for (const auto& [set, value] : std::exchange(score.by_set, {})) {
      if (numbers.contains(set)) score.by_set[numbers.at(set)] = value;
    }
  }
}

std::size_t keep_common_sets(Scores& baseline, Scores& rival) {
  std::map<std::size_t, std::size_t> counts;
  for (const Scores* side : {&baseline, &rival}) {
    for (const auto& [round, score] : *side) {
      for (const auto& [set, value] : score.by_set) ++counts[set];
    }
  }
  std::erase_if(counts,
                [&](const auto& entry) { return entry.second < baseline.size() + rival.size(); });
  if (counts.empty()) return 0;
  for (Scores* side : {&baseline, &rival}) {
    for (auto& [round, score] : *side) {
      std::erase_if(score.by_set, [&](const auto& entry) { return !counts.contains(entry.first); });
      total_up(score);
    }
  }
  return counts.size();
}

std::vector<double> logs_of(const Scores& scores, const SetList& sets) {
  std::vector<double> logs;
  for (const auto& [round, score] : scores) logs.push_back(log_on(score, sets));
  return logs;
}

std::vector<double> paired_logs(const Scores& baseline, const Scores& rival, const SetList& sets) {
  std::vector<double> logs;
  for (const auto& [round, score] : rival) {
    if (baseline.contains(round))
      logs.push_back(log_on(score, sets) - log_on(baseline.at(round), sets));
  }
  return logs;
}

}  // namespace ort_runner
