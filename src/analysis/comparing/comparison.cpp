#include "analysis/comparing/comparison.hpp"

#include <algorithm>

#include "analysis/gates/gates.hpp"
#include "analysis/judge/verdict.hpp"
#include "analysis/warnings/changed_file.hpp"

namespace ort_runner {

Outcome outcome_of_parts(const std::vector<std::pair<std::string, const Outcome*>>& parts) {
  // Each warning once, with the names of the parts that it is about unless that is all of them.
  std::vector<std::pair<Warning, Words>> found;
  Outcome outcome;
  for (const auto& [name, part] : parts) {
    for (const Warning& warning : part->warnings) {
      // The tables say this already.
      if (warning.code.is("other_engine")) continue;
      auto entry = std::ranges::find(found, warning, &decltype(found)::value_type::first);
      if (entry == found.end()) entry = found.emplace(entry, warning, Words());
      entry->second.push_back(name);
    }
    // An interrupt, or else the first failure.
    if (part->status <= outcome.status) continue;
    outcome.status = part->status;
    outcome.error = part->error;
    if (part->status == Status::kFailed && outcome.error)
      outcome.error->message.insert(0, name + ": ");
  }
  for (auto& [warning, names] : found) {
    if (names.size() < parts.size()) warning.message.insert(0, list_text(names) + ": ");
    outcome.warnings.push_back(std::move(warning));
  }
  return outcome;
}

Outcome outcome_of_cases(const Cases& cases) {
  std::vector<std::pair<std::string, const Outcome*>> parts;
  for (const ComparedCase& one : cases) parts.emplace_back(one.label, &one.run.outcome);
  Outcome outcome = outcome_of_parts(parts);
  const std::vector<Warning> causes = likely_causes(cases);
  outcome.warnings.insert(outcome.warnings.begin(), causes.begin(), causes.end());
  return outcome;
}

Comparison comparison_of(Cases cases, const CompareSettings& settings) {
  for (ComparedCase& one : cases) {
    one.p50_ms = one.run.latency.p50_ms;
    one.p99_ms = one.run.latency.p99_ms;
    if (!one.ratio) one.verdict = Verdict::kUndecided;
    std::ranges::copy(warnings_about(one.outputs), std::back_inserter(one.run.outcome.warnings));
  }
  ComparedCase& baseline = cases.front();
  if (baseline.p50_ms) baseline.ratio = baseline.ratio_low = baseline.ratio_high = 1;
  baseline.verdict = Verdict::kBaseline;
  Comparison comparison{
      .outcome = outcome_of_cases(cases),
      .conclusion = compare_conclusion(cases, settings.margin),
      .system = baseline.run.system,
      .judging = {settings.objective, settings.margin, settings.time_budget_s * 1000,
                  settings.fail_if_slower, settings.fail_on_mismatch,
                  baseline.run.config.asked.limits.strict, settings.fail_if_larger},
      .differences = differing_settings(cases),
      .operator_differences = operator_differences(cases),
      .sweeps = size_sweeps(cases)};
  if (was_stopped_by_a_file(comparison.outcome.warnings)) comparison.conclusion = kStoppedByAFile;
  comparison.cases = std::move(cases);
  apply_gates(comparison);
  return comparison;
}

Comparison tuning_of(Cases cases, std::vector<SettingTrial> trials,
                     const CompareSettings& settings) {
  Comparison tuning = comparison_of(std::move(cases), settings);
  const ComparedCase& last = tuning.cases.back();
  const bool is_confirmed = last.verdict == Verdict::kFaster && last.outputs.match != false;
  const ComparedCase& best = is_confirmed ? last : tuning.cases.front();
  tuning.best = {best.label,     best.flags,      best.ratio,
                 best.ratio_low, best.ratio_high, session_code(best.run.config)};
  apply_gates(tuning);
  tuning.trials = std::move(trials);
  if (!was_stopped_by_a_file(tuning.outcome.warnings)) tuning.conclusion = tune_conclusion(tuning);
  return tuning;
}

}  // namespace ort_runner
