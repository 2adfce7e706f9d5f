#include "analysis/gates/gates.hpp"

#include <fmt/format.h>

#include "analysis/gates/doubts.hpp"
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

std::string change_text(double ratio) {
  return ratio < 1 ? fmt::format("takes {:.1f}% less time", (1 - ratio) * 100)
                   : fmt::format("is {:.1f}% slower", (ratio - 1) * 100);
}

Gate speed_gate(const ComparedCase& rival, double allowed) {
  const bool is_benchmark = rival.label.empty();
  const std::string subject = is_benchmark ? "it" : fmt::format("'{}'", rival.label);
  Gate gate{speed_flag(allowed), GateOutcome::kNotSettled, subject + " has no ratio", rival.label};
  if (!rival.ratio) return gate;
  std::vector<ShapeRatio> parts{
      {"", 0, rival.verdict, *rival.ratio, rival.ratio_low, rival.ratio_high}};
  std::ranges::copy(rival.shape_ratios, std::back_inserter(parts));
  const ShapeRatio& worst = *std::ranges::max_element(parts, {}, [&](const ShapeRatio& part) {
    const GateOutcome outcome = speed_outcome(part, allowed);
    return std::tuple(outcome == GateOutcome::kFailed, outcome == GateOutcome::kNotSettled,
                      part.ratio);
  });
  gate.outcome = speed_outcome(worst, allowed);
  gate.message = fmt::format("{} {}{}{}{}", subject, change_text(worst.ratio),
                             is_benchmark ? " than the baseline" : "",
                             worst.shape.empty() ? "" : " at ", worst.shape);
  if (gate.outcome == GateOutcome::kPassed && parts.size() > 1)
    gate.message += ", and no shape does worse";
  if (gate.outcome == GateOutcome::kFailed && rival.run.outcome.is_warned_of("inputs_differ"))
    gate.message += ", on other inputs";
  if (gate.outcome != GateOutcome::kNotSettled) return gate;
  gate.message +=
      worst.ratio_high
          ? fmt::format(", but may be up to {:.1f}% slower. {}", (*worst.ratio_high - 1) * 100,
                        is_benchmark ? "Raise `repeat` in the suite, and save a new baseline"
                                     : "Measure for longer")
          : ", and an interval needs three processes. Save the runs with --repeat 10";
  return gate;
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
  const auto& [match, check] = one.outputs;
  if (!match) {
    return {"--fail-on-mismatch", GateOutcome::kNotSettled,
            fmt::format("the outputs of '{}' were not checked: {}", one.label,
                        check.skipped.value_or("")),
            one.label};
  }
  if (!*match) {
    return {"--fail-on-mismatch", GateOutcome::kFailed,
            fmt::format("the outputs of '{}' do not match", one.label), one.label};
  }
  Gate gate{"--fail-on-mismatch", GateOutcome::kPassed,
            fmt::format("the outputs of '{}' match", one.label), one.label};
  if (check.ran_on) gate.message += " on " + *check.ran_on;
  const auto left_out = std::ranges::count_if(
      check.outputs, [](const OutputError& output) { return output.skipped.has_value(); });
  if (left_out > 0)
    gate.message += fmt::format(", apart from {} that could not be checked", left_out);
  return gate;
}

std::vector<Gate> gates_of_difference(const Comparison& comparison, const ComparedCase& one) {
  const Judging& judging = comparison.judging;
  const bool is_rival = one.verdict != Verdict::kBaseline;
  std::vector<Gate> gates;
  const Doubts doubts = doubts_of(comparison, one);
  if (judging.fail_on_mismatch && (is_rival || one.outputs.match)) {
    Gate& gate = gates.emplace_back(output_gate(one));
    unsettle(gate, reason_to_doubt(doubts, aspect::kOutputs | aspect::kDifference));
    note_parting_tokens(one, gate);
  }
  if (judging.fail_if_slower && is_rival) {
    unsettle(gates.emplace_back(speed_gate(one, *judging.fail_if_slower)),
             reason_to_doubt(doubts, aspect::kTime | aspect::kDifference));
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
        {"gate_undecided", fmt::format("{} is not settled: {}. Without --strict, that passes.",
                                       gate.flag, gate.message)});
  }
}

}  // namespace

void unsettle(Gate& gate, const std::optional<std::string>& reason) {
  if (!reason || gate.outcome != GateOutcome::kPassed) return;
  gate.outcome = GateOutcome::kNotSettled;
  gate.message += ", but " + *reason;
}

std::string speed_flag(double allowed) {
  return fmt::format("--fail-if-slower {:g}%", allowed * 100);
}

void add_gate(Gate gate, Run& run) {
  run.outcome.gates.push_back(std::move(gate));
  list_failures(run.config.asked.limits.strict && run.outcome.status == Status::kOk, run.outcome);
}

bool is_speed_clear(const ComparedCase& rival, double allowed) {
  const auto is_above = [&](const auto& judged) { return judged.ratio_low > 1 + allowed; };
  const auto passes = [&](const auto& judged) {
    return speed_outcome(judged, allowed) == GateOutcome::kPassed;
  };
  return is_above(rival) || std::ranges::any_of(rival.shape_ratios, is_above) ||
         (passes(rival) && std::ranges::all_of(rival.shape_ratios, passes));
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
  list_failures(is_strict, outcome);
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
    judging.fail_on_mismatch = false;
  }
  apply_gates(comparison);
}

}  // namespace ort_runner
