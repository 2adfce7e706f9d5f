#include <fmt/ranges.h>

#include <cmath>

#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/output_check.hpp"
#include "analysis/comparing/run_facts.hpp"
#include "analysis/comparing/shape_ratios.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/run/timing_results.hpp"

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

void judge_saved(const Run& first, Scores baseline, ComparedCase& rival, double alpha,
                 const CompareSettings& settings) {
  Scores own = scores_of(rival.run, settings.objective);
  if (baseline.empty() || own.empty()) return;
  std::vector<Warning>& warnings = rival.run.outcome.warnings;
  const std::size_t sets = std::max(first.input_plan.data_sets, rival.run.input_plan.data_sets);
  const SetPairs pairs = pair_sets(first, rival.run);
  Scores renumbered = baseline;
  renumber_sets(renumbered, pairs);
  const std::size_t common = keep_common_sets(renumbered, own);
  if (common > 0) baseline = std::move(renumbered);
  if (common == 0) {
    warnings.push_back({"inputs_differ",
                        "Its inputs' shapes differ from the baseline's, so the two may not have "
                        "done the same work. Save both runs with the same inputs."});
  } else if (differ_in_tokens(first, rival.run)) {
    warnings.push_back(
        {"inputs_differ",
         "It made a different number of tokens from the baseline, so the two did not do "
         "the same work. Save both runs with the same --new-tokens."});
  } else if (!have_same_data(first, rival.run, pairs)) {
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
  const RatioOn ratio_on = [&](const SetList& chosen, double chance) {
    Ratio ratio = unpaired_ratio(logs_of(baseline, chosen), logs_of(own, chosen), chance);
    if (!ratio.interval &&
        are_far_apart(baseline.begin()->second, own.begin()->second, chosen, ratio.value))
      ratio.interval = {ratio.value / kProcessFactor, ratio.value * kProcessFactor};
    return ratio;
  };
  set_ratio(rival, ratio_on({}, alpha), settings.margin);
  if (common > 0)
    rival.shape_ratios = shape_ratios(rival.run, own.begin()->second, ratio_on, alpha, settings);
}

void add_doubts(Comparison& comparison) {
  std::vector<Warning>& warnings = comparison.outcome.warnings;
  warnings.push_back(
      {"not_interleaved",
       "These runs were made at different times. The intervals allow for the spread between "
       "processes, not for a change in the machine's load or temperature in between."});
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

}  // namespace

Warning busy_baseline_warning() {
  return {"busy_baseline",
          "The baseline was measured on a busy machine, so later runs look faster than they are. "
          "Record it again on a quiet one."};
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
  if (Outcome& first = cases.front().run.outcome; first.is_warned_of("busy_machine"))
    first.warnings.push_back(busy_baseline_warning());
  add_generation_ratios(cases, Rounds::kSeparate);
  Comparison comparison = comparison_of(std::move(cases), settings);
  // Whether the runs themselves were strict does not count here.
  comparison.judging.strict = limits.strict;
  apply_gates(comparison);
  add_doubts(comparison);
  return comparison;
}

}  // namespace ort_runner
