#include "analysis/gates/gates.hpp"

#include <fmt/format.h>

#include "analysis/gates/doubts.hpp"
#include "analysis/judge/verdict.hpp"
#include "analysis/suite/suite_result.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

void list_failures(bool is_strict, Outcome& outcome) {
  outcome.gate_failures.clear();
  for (const Gate& gate : outcome.gates) {
    if (gate.outcome == GateOutcome::kFailed) outcome.gate_failures.push_back(gate.text());
    if (gate.outcome == GateOutcome::kNotSettled && is_strict) {
      outcome.gate_failures.push_back(
          fmt::format("{} is not settled: {}", gate.flag, gate.message));
    }
  }
}

// The check covers only the first steps. If those are all but exact, rounding does not explain why
// the tokens differ later.
void note_parting_tokens(const ComparedCase& one, Gate& gate) {
  static constexpr double kUnroundedCosine = 1 - 1e-7;
  const auto is_unrounded = [](const OutputError& output) {
    return output.cosine_similarity > kUnroundedCosine;
  };
  const auto parting = std::ranges::find_if(
      one.generation_ratios,
      [](const GenerationRatio& ratio) { return ratio.tokens_part_at.has_value(); });
  if (parting == one.generation_ratios.end() || gate.outcome != GateOutcome::kPassed) return;
  const std::string note =
      fmt::format("that covers only the first steps, and the tokens differ from token {}",
                  *parting->tokens_part_at + 1);
  if (std::ranges::all_of(one.outputs.check.outputs, is_unrounded)) {
    unsettle(gate, note);
  } else {
    gate.message += "; " + note;
  }
}

Gate output_gate(const ComparedCase& one) {
  const auto& [match, check, answers] = one.outputs;
  const std::string kept = check.decided_by == "task" ? agreement_text(answers) : "";
  if (!match && !kept.empty()) {
    return {"--fail-on-mismatch", GateOutcome::kNotSettled,
            fmt::format("'{}' {}, but {}", one.label, kept, check.skipped.value_or("")), one.label};
  }
  if (!match) {
    return {"--fail-on-mismatch", GateOutcome::kNotSettled,
            fmt::format("the outputs of '{}' were not checked: {}", one.label,
                        check.skipped.value_or("")),
            one.label};
  }
  if (!*match) {
    const auto& call = check.first_mismatched_call;
    const std::string from = call ? fmt::format(", from call {} of the stream", *call) : "";
    return {"--fail-on-mismatch", GateOutcome::kFailed,
            fmt::format("the outputs of '{}' do not match{}{}", one.label, from,
                        kept.empty() ? "" : ": it " + kept),
            one.label};
  }
  Gate gate{"--fail-on-mismatch", GateOutcome::kPassed,
            fmt::format("the outputs of '{}' match", one.label), one.label};
  if (check.ran_on) gate.message += " on " + *check.ran_on;
  const auto left_out = std::ranges::count_if(
      check.outputs, [](const OutputError& output) { return output.skipped.has_value(); });
  if (left_out > 0)
    gate.message += fmt::format(", apart from {} that could not be checked", left_out);
  if (!kept.empty()) gate.message += ": it " + kept;
  return gate;
}

std::vector<Gate> gates_of_difference(const Comparison& comparison, const ComparedCase& one) {
  const Judging& judging = comparison.judging;
  const bool is_rival = one.verdict != Verdict::kBaseline;
  std::vector<Gate> gates;
  Doubts doubts = doubts_of(comparison, one);
  if (judging.fail_on_mismatch && (is_rival || one.outputs.match)) {
    Gate& gate = gates.emplace_back(output_gate(one));
    unsettle(gate, reason_to_doubt(doubts, aspect::kOutputs | aspect::kDifference));
    note_parting_tokens(one, gate);
  }
  const Run& baseline = comparison.cases.front().run;
  if (judging.fail_if_slower && is_rival) {
    unsettle(gates.emplace_back(speed_gate(baseline, one, *judging.fail_if_slower)),
             reason_to_doubt(doubts, aspect::kTime | aspect::kDifference));
  }
  if (judging.fail_if_larger && is_rival) {
    // Load takes none of a process's memory.
    std::erase_if(doubts, [](const Doubt& doubt) { return doubt.code.is("busy_baseline"); });
    Gate& gate = gates.emplace_back(size_gate(baseline, one, *judging.fail_if_larger));
    unsettle(gate, reason_to_doubt(doubts, aspect::kMemory | aspect::kDifference));
    if (one.has_failed() || comparison.cases.front().has_failed())
      unsettle(gate, "a run did not finish");
  }
  return gates;
}

void clear_gates(Outcome& outcome) {
  outcome.gates.clear();
  std::erase_if(outcome.warnings, [](const Warning& w) { return w.code.is("gate_undecided"); });
}

void add_gates_of_run(const auto& one, bool names_it, Outcome& outcome) {
  for (Gate gate : one.run.outcome.gates) {
    if (names_it) gate.message += fmt::format(" in '{}'", one.label);
    gate.label = one.label;
    outcome.gates.push_back(std::move(gate));
  }
}

void add_gates(const std::vector<Gate>& gates, bool warns, Outcome& outcome) {
  for (const Gate& gate : gates) {
    outcome.gates.push_back(gate);
    if (gate.outcome != GateOutcome::kNotSettled || !warns) continue;
    outcome.warnings.push_back(
        {"gate_undecided", fmt::format("{} is not settled: {}. With --lenient, that passes.",
                                       gate.flag, gate.message)});
  }
}

}  // namespace

void unsettle(Gate& gate, const std::optional<std::string>& reason) {
  if (!reason || gate.outcome != GateOutcome::kPassed) return;
  gate.outcome = GateOutcome::kNotSettled;
  gate.message += ", but " + *reason;
}

void add_gate(Gate gate, Run& run) {
  run.outcome.gates.push_back(std::move(gate));
  list_failures(run.config.asked.limits.strict && run.outcome.status == Status::kOk, run.outcome);
}

void apply_limits(const Limits& limits, Run& run) {
  const bool has_finished = run.outcome.status == Status::kOk;
  run.outcome.gates = limit_gates(run, limits);
  for (Gate& gate : run.outcome.gates) {
    if (!has_finished) gate = {gate.flag, GateOutcome::kNotSettled, "the run did not finish"};
  }
  // A run that did not finish has an exit code of its own.
  list_failures(limits.strict && has_finished, run.outcome);
}

void apply_gates(Comparison& comparison) {
  Outcome& outcome = comparison.outcome;
  clear_gates(outcome);
  const bool is_strict = comparison.judging.strict;
  for (const ComparedCase& one : comparison.cases) {
    if (comparison.best && one.label != comparison.best->label) continue;
    add_gates_of_run(one, !comparison.best, outcome);
    add_gates(gates_of_difference(comparison, one), !is_strict && !one.has_failed(), outcome);
  }
  const auto& choice = comparison.choice;
  list_failures(is_strict, outcome);
  if (!choice || !choice->budget) return;
  // Few data sets can settle a budget, so that fails a run only where --strict was typed.
  Outcome of_budget{.gates = choice->budget_gates};
  list_failures(choice->budget->strict, of_budget);
  std::ranges::move(of_budget.gates, std::back_inserter(outcome.gates));
  std::ranges::move(of_budget.gate_failures, std::back_inserter(outcome.gate_failures));
}

void apply_gates(Accuracy& accuracy) {
  Outcome& outcome = accuracy.outcome;
  clear_gates(outcome);
  for (const AccuracyCase& one : accuracy.cases) {
    add_gates_of_run(one, true, outcome);
    if (&one == &accuracy.cases.front()) continue;
    add_gates(accuracy_gates(accuracy, one),
              !accuracy.limits.strict && outcome.status == Status::kOk, outcome);
  }
  list_failures(accuracy.limits.strict, outcome);
}

void apply_limits(const Limits& limits, Result& result, const AccuracyLimits& on_accuracy) {
  const bool has_gates = limits.has_gates() || on_accuracy.has_gates();
  const auto apply = [&](Run& run) {
    // Keep the gates that it has: they may come from a baseline or a comparison, not its config.
    if (!has_gates && !run.outcome.gates.empty()) {
      return list_failures(limits.strict && run.outcome.status == Status::kOk, run.outcome);
    }
    Limits chosen = has_gates ? limits : run.config.asked.limits;
    chosen.strict = limits.strict;
    apply_limits(chosen, run);
  };
  if (Run* run = std::get_if<Run>(&result.body)) return apply(*run);
  if (auto* suite = std::get_if<Suite>(&result.body)) {
    for (Benchmark& benchmark : suite->benchmarks) {
      Result alone = result_of({.kind = benchmark.kind, .body = std::move(benchmark.body)});
      apply_limits(limits, alone, on_accuracy);
      benchmark.body = measurement_of(std::move(alone.body));
    }
    return conclude(*suite);
  }
  if (auto* accuracy = std::get_if<Accuracy>(&result.body)) {
    for (AccuracyCase& one : accuracy->cases) apply(one.run);
    if (has_gates)
      accuracy->limits = {on_accuracy.max_drop, on_accuracy.min_agreement, on_accuracy.min_sqnr};
    accuracy->limits.strict = limits.strict;
    return apply_gates(*accuracy);
  }
  auto& comparison = std::get<Comparison>(result.body);
  for (ComparedCase& one : comparison.cases) apply(one.run);
  Judging& judging = comparison.judging;
  judging.strict = limits.strict;
  if (limits.has_gates()) {
    judging.fail_if_slower.reset();
    judging.fail_if_larger.reset();
    judging.fail_on_mismatch = false;
  }
  apply_gates(comparison);
}

}  // namespace ort_runner
