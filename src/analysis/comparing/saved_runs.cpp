#include "analysis/comparing/saved_runs.hpp"

#include <fmt/format.h>

#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/differences.hpp"
#include "analysis/comparing/output_check.hpp"
#include "analysis/comparing/score.hpp"
#include "analysis/gates.hpp"
#include "analysis/run/timing_results.hpp"

namespace ort_runner {
namespace {

std::vector<double> log_scores(const Run& run, Objective objective) {
  std::vector<double> scores;
  if (run.outcome.status != Status::kOk) return scores;
  for (const ProcessRecord& process : processes_of(run)) {
    if (const auto score = log_score(process, run.shapes.size(), objective))
      scores.push_back(*score);
  }
  return scores;
}

void add_doubts(Comparison& comparison) {
  std::vector<Warning>& warnings = comparison.outcome.warnings;
  warnings.push_back(
      {"not_interleaved",
       "These runs were made at different times. The intervals allow for the spread between "
       "processes, not for a change in the machine's load or temperature in between."});
  static const std::set<std::string> kOfDevice{"device", "cpu", "os", "usable_cpus"};
  Words device;
  Words settings;
  for (const auto& [name, values] : comparison.differences) {
    if (!name.starts_with("model")) (kOfDevice.contains(name) ? device : settings).push_back(name);
  }
  if (!device.empty()) {
    warnings.push_back(
        {"device_differs",
         fmt::format("The runs are from different devices or systems ({}), so the ratio "
                     "compares those too.",
                     list_text(device))});
  }
  if (!settings.empty()) {
    warnings.push_back({"settings_differ",
                        fmt::format("The runs had different settings: {}.", list_text(settings))});
  }
  const Cases& cases = comparison.cases;
  if (std::ranges::any_of(cases, [&](const auto& one) {
        return input_shapes(one) != input_shapes(cases.front());
      })) {
    warnings.push_back(
        {"inputs_differ",
         "The runs had inputs of different shapes, so they may not have done the same work."});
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

Comparison compare_saved_runs(Cases cases, const CompareSettings& settings, const Limits& limits) {
  const std::vector<double> baseline = log_scores(cases.front().run, settings.objective);
  for (ComparedCase& one : cases) {
    Outcome& outcome = one.run.outcome;
    // A run that ended early is a failed row here, not an interrupt of this command.
    if (outcome.status == Status::kInterrupted) outcome.status = Status::kFailed;
    outcome.gate_failures = limit_failures(one.run, limits);
    one.outputs = not_checked("reports do not keep outputs");
    const std::vector<double> scores = log_scores(one.run, settings.objective);
    if (baseline.empty() || scores.empty()) continue;
    set_ratio(one, unpaired_ratio(baseline, scores, final_alpha(cases.size() - 1)),
              settings.margin);
  }
  Comparison comparison = comparison_of(std::move(cases), settings);
  add_doubts(comparison);
  return comparison;
}

}  // namespace ort_runner
