#include <fmt/ranges.h>

#include <cmath>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/memory_change.hpp"
#include "analysis/comparing/moved_cores.hpp"
#include "analysis/comparing/run_facts.hpp"
#include "analysis/comparing/shape_ratios.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/judge/verdict.hpp"
#include "analysis/run/timing_results.hpp"
#include "analysis/statistics/series.hpp"

namespace ort_runner {
namespace {

Scores scores_of(const Run& run, Objective objective) {
  Scores scores;
  if (run.outcome.status != Status::kOk) return scores;
  // With one data set, the report has each process's score already.
  if (run.input_plan.data_sets < 2 && objective == Objective::kLatency) {
    for (const ProcessResult& process : run.processes) {
      if (process.p50_ms > 0)
        scores[std::ssize(scores)] = {
            {{0, process.p50_ms}}, process.sample_count, std::log(process.p50_ms)};
    }
    return scores;
  }
  for (const ProcessRecord& process : processes_of(run)) {
    if (auto score = score_of(process, objective)) scores[std::ssize(scores)] = std::move(*score);
  }
  return scores;
}

// Generated data changes with the inputs' names and types, so equal flags count as the same data.
bool have_same_data(const Run& baseline, const Run& rival, const SetPairs& pairs) {
  const auto is_generated = [](const Run& run) {
    return std::ranges::none_of(run.inputs, &InputResult::is_read);
  };
  if (is_generated(baseline) && is_generated(rival) &&
      baseline.config.asked.inputs == rival.config.asked.inputs)
    return true;
  const auto& first = baseline.input_plan.sets;
  const auto& second = rival.input_plan.sets;
  if (!first.empty() && !second.empty()) {
    return std::ranges::all_of(pairs, [&](const auto& pair) {
      return first.at(pair.first).content_hash == second.at(pair.second).content_hash;
    });
  }
  // One of the runs has hashes for its first set alone.
  return !pairs.contains(0) || pairs.at(0) != 0 ||
         std::ranges::is_permutation(baseline.inputs, rival.inputs, {}, &InputResult::content_hash,
                                     &InputResult::content_hash);
}

// For runs with too few processes for an interval: whether they differ by more than processes of
// one model ever do. That takes two samples, since one alone can be a stall.
bool are_far_apart(const Score& baseline, const Score& rival, const SetList& sets, double ratio) {
  const auto is_far = [&](double own) { return (ratio > 1 ? own : 1 / own) > kProcessFactor; };
  if (!is_far(ratio)) return false;
  const auto is_far_at = [&](std::size_t set) {
    return !baseline.by_set.contains(set) || is_far(rival.by_set.at(set) / baseline.by_set.at(set));
  };
  const auto far_sets = static_cast<std::size_t>(
      sets.empty() ? std::ranges::count_if(
                         rival.by_set, [&](const auto& entry) { return is_far_at(entry.first); })
                   : std::ranges::count_if(sets, is_far_at));
  return far_sets * std::min(baseline.fewest_samples, rival.fewest_samples) >= 2;
}

// The ratio of two runs' fastest times, on the data sets that both timed.
class FastestTimes {
 public:
  FastestTimes(const Run& baseline, const Run& rival, const SetPairs& pairs) {
    const auto before = fastest_times(baseline);
    const auto after = fastest_times(rival);
    for (const auto& [earlier, later] : pairs) {
      if (before.contains(earlier) && after.contains(later))
        times_[later] = {before.at(earlier), after.at(later)};
    }
  }

  // On all of them if none is named.
  std::optional<double> ratio_on(const SetList& sets) const {
    std::pair<double, double> sums;
    const auto add = [&](const std::pair<double, double>& one) {
      sums = {sums.first + one.first, sums.second + one.second};
    };
    for (const std::size_t set : sets) {
      if (times_.contains(set)) add(times_.at(set));
    }
    if (sets.empty()) {
      for (const auto& [set, one] : times_) add(one);
    }
    return sums.first > 0 ? std::optional(sums.second / sums.first) : std::nullopt;
  }

 private:
  std::map<std::size_t, std::pair<double, double>> times_;  // by the rival's set
};

// A machine can be slower for all of a run, which no spread between its processes shows. The ratio
// of the medians then parts from that of the fastest samples, and the truth may be either.
Ratio including(Ratio ratio, std::optional<double> fastest) {
  const bool is_beyond_any_machine = std::max(ratio.value, 1 / ratio.value) > kProcessFactor;
  if (ratio.interval && fastest && !is_beyond_any_machine) {
    ratio.interval = {std::min(ratio.interval->low, *fastest),
                      std::max(ratio.interval->high, *fastest)};
  }
  return ratio;
}

void warn_of_other_inputs(const Run& first, Run& rival, const SetPairs& pairs, std::size_t common) {
  std::vector<Warning>& warnings = rival.outcome.warnings;
  const std::size_t sets = std::max(first.input_plan.data_sets, rival.input_plan.data_sets);
  if (common == 0) {
    warnings.push_back({"inputs_differ",
                        "Its inputs' shapes differ from the baseline's, so the two may not have "
                        "done the same work. Save both runs with the same inputs."});
  } else if (differ_in_tokens(first, rival)) {
    warnings.push_back(
        {"inputs_differ",
         "It made a different number of tokens from the baseline, so the two did not do "
         "the same work. Save both runs with the same --new-tokens."});
  } else if (!have_same_data(first, rival, pairs)) {
    warnings.push_back(
        {"inputs_differ",
         "Its input data differs from the baseline's, as their hashes show, so the two may not "
         "have done the same work. Save both runs with the same inputs."});
  } else if (common < sets) {
    warnings.push_back(
        {"sampled_sets",
         fmt::format("The ratio covers only the {} of {} data sets that both runs timed.", common,
                     sets)});
  }
}

void judge_saved(const Run& first, Scores baseline, ComparedCase& rival, double alpha,
                 const CompareSettings& settings) {
  Scores own = scores_of(rival.run, settings.objective);
  if (baseline.empty() || own.empty()) return;
  const SetPairs pairs = pair_sets(first, rival.run);
  Scores renumbered = baseline;
  renumber_sets(renumbered, pairs);
  const std::size_t common = keep_common_sets(renumbered, own);
  if (common > 0) baseline = std::move(renumbered);
  warn_of_other_inputs(first, rival.run, pairs, common);
  if (was_busy(first) || was_busy(rival.run))
    rival.is_of_cpu_time = does_cpu_time_tell(first, rival.run, Rounds::kSeparate);
  if (rival.is_of_cpu_time == true) {
    baseline = scores_under_load(first);
    own = scores_under_load(rival.run);
    if (baseline.empty() || own.empty()) return;
  }
  const FastestTimes fastest(first, rival.run, pairs);
  if (!rival.is_of_cpu_time.has_value()) {
    rival.fastest_ratio = fastest.ratio_on({});
    if (have_cores_moved(first, rival.run))
      rival.is_of_one_thread = does_one_thread_tell(first, rival.run);
  }
  const RatioOn ratio_on = [&](const SetList& chosen, double chance) {
    Ratio ratio = unpaired_ratio(logs_of(baseline, chosen), logs_of(own, chosen), chance);
    if (!ratio.interval &&
        are_far_apart(baseline.begin()->second, own.begin()->second, chosen, ratio.value))
      ratio.interval = {ratio.value / kProcessFactor, ratio.value * kProcessFactor};
    if (!rival.is_of_cpu_time.has_value()) {
      ratio = including(ratio, fastest.ratio_on(chosen));
      if (!rival.is_of_one_thread.has_value()) return ratio;
      return allowing_for_moved_cores(ratio, first, rival.run, chance);
    }
    return rival.is_of_cpu_time == true ? allowing_for_load(ratio, first, rival.run)
                                        : Ratio{ratio.value};
  };
  set_ratio(rival, ratio_on({}, alpha), settings.margin);
  if (common > 0)
    rival.shape_ratios = shape_ratios(rival.run, own.begin()->second, ratio_on, alpha, settings);
}

void add_doubts(Comparison& comparison) {
  std::vector<Warning>& warnings = comparison.outcome.warnings;
  warnings.push_back(
      {"not_interleaved",
       "These runs were made at different times, and the intervals cannot allow for every change "
       "in the machine's speed in between. Compare the models themselves to be sure."});
  const Cases& cases = comparison.cases;
  Words machines;
  for (const ComparedCase& one : cases) {
    const Hardware own = hardware_of(one.run);
    if (machines.empty() || own != hardware_of(cases.front().run))
      machines.push_back(fmt::format(
          "'{}' ran on {} with {}{}", one.label, own.name, count_text(own.usable_cpus, "CPU"),
          own.cpu_quota ? fmt::format(" and a quota of {:g}", *own.cpu_quota) : ""));
  }
  if (machines.size() > 1) {
    warnings.push_back(
        {"device_differs",
         fmt::format("The runs are from different machines, so the ratio compares those too: {}.",
                     fmt::join(machines, "; "))});
  }
  Words others;
  for (const auto& [name, values] : comparison.differences) {
    if (!name.starts_with("model") && name != "external_data_hash") others.push_back(name);
  }
  if (!others.empty()) {
    warnings.push_back(
        {"settings_differ",
         fmt::format("The runs had different settings or conditions: {}.", list_text(others))});
  }
  if (std::ranges::any_of(cases, [](const auto& one) {
        return !one.has_failed() && one.run.processes.size() < 3;
      })) {
    warnings.push_back({"few_processes",
                        "A run of fewer than three processes does not show how much it varies. "
                        "Save runs with --repeat 10."});
  }
}

// The ratios are about time alone.
void add_growth(Comparison& comparison) {
  for (const ComparedCase& one : std::span(comparison.cases).subspan(1)) {
    const auto change = change_of_need(comparison.cases.front().run, one.run);
    if (change && change->is_notable_growth())
      comparison.conclusion += fmt::format(" In '{}', memory grew {}.", one.label, change->text());
  }
}

}  // namespace

Warning busy_baseline_warning() {
  return {"busy_baseline",
          "The baseline was measured on a busy machine, so no later run can pass --fail-if-slower "
          "against it. Record it again on a quiet one."};
}

std::map<std::size_t, double> fastest_times(const Run& run) {
  constexpr double kFastestShare = 0.005;
  const Latency& latency = run.latency;
  std::size_t counted = 0;
  for (const ProcessResult& process : run.processes) counted += process.sample_count;
  // Samples that are not all those of its processes say nothing about their scores.
  if (counted != latency.samples_ms.size()) return {};
  TimesBySet by_set;
  for (std::size_t i = 0; i < latency.samples_ms.size(); ++i)
    by_set[latency.sample_sets.empty() ? 0 : latency.sample_sets.at(i)].push_back(
        latency.samples_ms[i]);
  std::map<std::size_t, double> fastest;
  for (const auto& [set, times] : by_set) fastest[set] = quantile(times, kFastestShare);
  return fastest;
}

Comparison compare_saved_runs(Cases cases, const CompareSettings& settings, const Limits& limits) {
  const Scores baseline = scores_of(cases.front().run, settings.objective);
  for (ComparedCase& one : cases) {
    // A run that ended early is a failed row here, not an interrupt of this command.
    if (one.run.outcome.status == Status::kInterrupted) one.run.outcome.status = Status::kFailed;
    one.outputs = not_checked("reports do not keep outputs");
    if (&one != &cases.front())
      judge_saved(cases.front().run, baseline, one, final_alpha(cases.size() - 1), settings);
    apply_limits(limits, one.run);
  }
  if (Run& first = cases.front().run; was_busy(first))
    first.outcome.warnings.push_back(busy_baseline_warning());
  add_generation_ratios(cases, Rounds::kSeparate);
  Comparison comparison = comparison_of(std::move(cases), settings);
  // Whether the runs themselves were strict does not count here.
  comparison.judging.strict = limits.strict;
  apply_gates(comparison);
  add_doubts(comparison);
  add_growth(comparison);
  return comparison;
}

}  // namespace ort_runner
