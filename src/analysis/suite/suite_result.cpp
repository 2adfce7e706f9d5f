#include "analysis/suite/suite_result.hpp"

#include <fmt/ranges.h>

#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/memory_change.hpp"
#include "analysis/comparing/run_facts.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/judge/verdict.hpp"

namespace ort_runner {
namespace {

Words names_where(const Suite& suite, const auto& holds) {
  Words names;
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (holds(benchmark)) names.push_back(fmt::format("'{}'", benchmark.name));
  }
  return names;
}

std::size_t gates_that(const Outcome& outcome, GateOutcome kind) {
  return static_cast<std::size_t>(std::ranges::count(outcome.gates, kind, &Gate::outcome));
}

const char* was_or_were(std::size_t count) { return count == 1 ? "was" : "were"; }

void add_progress_clauses(const Suite& suite, Words& clauses) {
  const auto with_status = [&](Status status) {
    return names_where(suite, [&](const Benchmark& one) { return one.outcome().status == status; });
  };
  const std::size_t measured = with_status(Status::kOk).size();
  const std::size_t all = suite.benchmarks.size() + suite.not_run.size();
  std::string how;
  for (const std::string& circumstance : circumstances_of(suite.outcome))
    how += (how.empty() ? " " : ", ") + circumstance;
  clauses.push_back(
      fmt::format("{}{} {} measured{}{}", measured < all ? fmt::format("{} of ", measured) : "",
                  count_text(all, "benchmark"), was_or_were(measured), how,
                  suite.outcome.status == Status::kInterrupted ? " before the interrupt" : ""));
  if (const Words failed = with_status(Status::kFailed); !failed.empty())
    clauses.push_back(list_text(failed) + " failed");
}

std::string lacking_baseline_text(const BaselineResult& baseline, const Words& names) {
  if (!baseline.created_at)
    return fmt::format("The baseline file '{}' is missing, so no gate against it is met",
                       baseline.path);
  return fmt::format("The baseline '{}' has no figures for {}, so a gate is not met", baseline.path,
                     list_text(names));
}

void add_gate_clauses(const Suite& suite, Words& clauses) {
  const Outcome& outcome = suite.outcome;
  const auto has = [](const Benchmark& one, GateOutcome kind) {
    return one.outcome().status == Status::kOk && gates_that(one.outcome(), kind) > 0;
  };
  const auto failing = [&](bool for_lack_of_baseline) {
    return names_where(suite, [&](const Benchmark& one) {
      return one.outcome().status == Status::kOk &&
             std::ranges::any_of(one.outcome().gates, [&](const Gate& gate) {
               return gate.outcome == GateOutcome::kFailed &&
                      contains(gate.message, "--allow-missing-baseline") == for_lack_of_baseline;
             });
    });
  };
  const Words missed = failing(false);
  if (const Words lacking = failing(true); !lacking.empty())
    clauses.push_back(lacking_baseline_text(suite.baseline.value_or(BaselineResult()), lacking));
  const Words unsettled = names_where(suite, [&](const Benchmark& one) {
    return has(one, GateOutcome::kNotSettled) && !has(one, GateOutcome::kFailed);
  });
  const std::size_t passed = gates_that(outcome, GateOutcome::kPassed);
  const std::size_t skipped = gates_that(outcome, GateOutcome::kSkipped);
  if (!missed.empty()) clauses.push_back(list_text(missed) + " missed a gate");
  if (!unsettled.empty()) clauses.push_back("A gate is not settled in " + list_text(unsettled));
  if (passed > 0 && passed + skipped == outcome.gates.size() && outcome.status == Status::kOk)
    clauses.push_back(count_text(passed, "gate") + " passed");
  if (skipped > 0) {
    clauses.push_back(fmt::format("{} {} skipped for lack of a baseline",
                                  count_text(skipped, "gate"), was_or_were(skipped)));
  }
}

std::vector<Change> changes_of(const Benchmark& benchmark) {
  std::vector<Change> changes = benchmark.case_changes;
  if (benchmark.change) changes.push_back(*benchmark.change);
  return changes;
}

// A slowdown at one shape must not hide behind the others.
std::optional<Verdict> worst_verdict(const Benchmark& benchmark) {
  // One process for each case cannot show a change in time.
  if (!benchmark.change || benchmark.kind == Kind::kAccuracy) return std::nullopt;
  std::set<Verdict> verdicts;
  for (const Change& change : changes_of(benchmark)) {
    verdicts.insert(change.verdict);
    if (std::ranges::count(change.shape_ratios, Verdict::kSlower, &ShapeRatio::verdict) > 0)
      verdicts.insert(Verdict::kSlower);
  }
  for (const Verdict verdict : {Verdict::kSlower, Verdict::kUndecided, Verdict::kFaster}) {
    if (verdicts.contains(verdict)) return verdict;
  }
  return Verdict::kSame;
}

// Of the case whose score fell most, or rose least.
std::optional<std::string> score_change_text(const Benchmark& benchmark) {
  const auto* accuracy = std::get_if<Accuracy>(&benchmark.body);
  if (accuracy == nullptr) return std::nullopt;
  std::map<double, std::string> by_gain;
  for (const AccuracyCase& one : accuracy->cases) {
    const Change* change = benchmark.change_of(one.label);
    if (!one.score || change == nullptr || !change->baseline_score) continue;
    const double before = *change->baseline_score;
    if (one.score->value == before) continue;
    by_gain[one.score->value - before] =
        fmt::format("'{}' gets {:.1f}% right, from {:.1f}%", benchmark.name, one.score->value * 100,
                    before * 100);
  }
  return by_gain.empty() ? std::nullopt : std::optional(by_gain.begin()->second);
}

std::optional<std::string> lost_answers_text(const Benchmark& benchmark) {
  std::optional<Agreement> worst;
  for (const Change& change : changes_of(benchmark)) {
    // What rounds to 100.0% is the noise of another runtime or processor.
    if (change.answers && change.answers->agreement < (worst ? worst->agreement : 0.9995))
      worst = change.answers;
  }
  if (!worst) return std::nullopt;
  return fmt::format("'{}' keeps {} of its answers", benchmark.name,
                     share_text(worst->agreement.value_or(0)));
}

std::optional<std::string> growth_text(const Benchmark& benchmark) {
  std::optional<MemoryChange> most;
  for (const Change& change : changes_of(benchmark)) {
    const MemoryChange own{change.baseline_memory_bytes.value_or(0),
                           change.memory_bytes.value_or(0)};
    if (own.is_notable_growth() && (!most || own.after - own.before > most->after - most->before))
      most = own;
  }
  if (!most) return std::nullopt;
  return fmt::format("'{}' grew {}", benchmark.name, most->text());
}

bool is_hidden_by_load(const Benchmark& benchmark) {
  return worst_verdict(benchmark) == Verdict::kUndecided &&
         std::ranges::any_of(changes_of(benchmark),
                             [](const Change& one) { return one.is_of_cpu_time.has_value(); });
}

void add_change_clause(const Suite& suite, Words& clauses) {
  Words parts;
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (auto text = score_change_text(benchmark)) parts.push_back(std::move(*text));
    if (auto text = lost_answers_text(benchmark)) parts.push_back(std::move(*text));
    if (auto text = growth_text(benchmark)) parts.push_back(std::move(*text));
  }
  for (const Verdict verdict :
       {Verdict::kSlower, Verdict::kFaster, Verdict::kSame, Verdict::kUndecided}) {
    const Words names = names_where(suite, [&](const Benchmark& one) {
      return worst_verdict(one) == verdict && !is_hidden_by_load(one);
    });
    if (names.empty()) continue;
    const bool has_moved = verdict == Verdict::kSlower || verdict == Verdict::kFaster;
    const char* the = verdict == Verdict::kSame ? "the " : "";
    std::string said = fmt::format("{} {}{}", was_or_were(names.size()), the, name_of(verdict));
    if (verdict == Verdict::kUndecided) said = "showed no clear change";
    parts.push_back((has_moved ? list_text(names) : std::to_string(names.size())) + " " + said);
  }
  if (const Words hidden = names_where(suite, is_hidden_by_load); !hidden.empty())
    parts.push_back(fmt::format("{} showed no clear change on a busy machine", hidden.size()));
  if (!parts.empty())
    clauses.push_back(fmt::format("Against the baseline, {}", fmt::join(parts, ", and ")));
}

BaselineResult baseline_result(const Suite& suite, const Baseline& baseline, const Words& names) {
  BaselineResult result{baseline.path, baseline.created_at};
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (baseline.created_at && baseline.find(benchmark.name) == nullptr &&
        std::ranges::count(baseline.not_run, benchmark.name) == 0)
      result.added.push_back(benchmark.name);
  }
  for (const Benchmark& earlier : baseline.benchmarks) {
    if (std::ranges::count(names, earlier.name) == 0) result.gone.push_back(earlier.name);
  }
  return result;
}

std::optional<Warning> doubt_about_baseline(const Suite& suite, const Baseline& baseline) {
  if (!baseline.created_at) {
    return Warning("no_baseline",
                   fmt::format("There is no file '{}', so nothing was compared with "
                               "a baseline. Check the path, or save one with --report.",
                               baseline.path));
  }
  if (suite.baseline.value().added.size() == suite.benchmarks.size()) {
    return Warning(
        "no_baseline",
        fmt::format("The baseline '{}' has no benchmark of the same name as any here, so "
                    "nothing was compared with it.",
                    baseline.path));
  }
  bool has_moved = false;
  bool was_busy = false;
  for (const Benchmark& one : suite.benchmarks) {
    if (!one.change) continue;
    const Benchmark& earlier = *baseline.find(one.name);
    has_moved |= hardware_of(*one.runs().front().run) != hardware_of(*earlier.runs().front().run);
    was_busy |= earlier.outcome().is_warned_of("busy_machine");
  }
  if (!has_moved) return was_busy ? std::optional(busy_baseline_warning()) : std::nullopt;
  return Warning("device_differs",
                 "The baseline is from another machine, so the ratios compare the machines too. "
                 "Save a baseline on this one.");
}

}  // namespace

void conclude(Suite& suite) {
  Outcome& outcome = suite.outcome;
  outcome.gates.clear();
  outcome.gate_failures.clear();
  for (const Benchmark& benchmark : suite.benchmarks) {
    for (Gate gate : benchmark.outcome().gates) {
      gate.message.insert(0, fmt::format("in '{}', ", benchmark.name));
      gate.label = benchmark.name;
      outcome.gates.push_back(std::move(gate));
    }
    for (const std::string& failure : benchmark.outcome().gate_failures)
      outcome.gate_failures.push_back(benchmark.name + ": " + failure);
  }
  Words clauses;
  add_progress_clauses(suite, clauses);
  add_gate_clauses(suite, clauses);
  add_change_clause(suite, clauses);
  suite.conclusion = fmt::format("{}.", fmt::join(clauses, ". "));
}

void finish_suite(Suite& suite, const std::optional<Baseline>& baseline, const Words& names,
                  const std::optional<Failure>& interrupt) {
  std::vector<std::pair<std::string, const Outcome*>> parts;
  for (const Benchmark& benchmark : suite.benchmarks) {
    parts.emplace_back(benchmark.name, &benchmark.outcome());
    if (!suite.system.runtime) suite.system = benchmark.runs().front().run->system;
  }
  std::vector<Warning> own = std::move(suite.outcome.warnings);
  if (baseline) {
    suite.baseline = baseline_result(suite, *baseline, names);
    if (const auto doubt = doubt_about_baseline(suite, *baseline)) own.push_back(*doubt);
  }
  Outcome& outcome = suite.outcome = outcome_of_parts(parts);
  outcome.warnings.insert(outcome.warnings.begin(), own.begin(), own.end());
  if (interrupt && outcome.status != Status::kInterrupted) {
    outcome.status = Status::kInterrupted;
    outcome.error = {name_of(interrupt->phase), interrupt->error.what()};
  }
  conclude(suite);
}

}  // namespace ort_runner
