#include "analysis/gates.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

Words failures_of_cases(const Comparison& comparison) {
  Words failures;
  for (const ComparedCase& one : comparison.cases) {
    for (const std::string& failure : one.run.outcome.gate_failures) {
      failures.push_back(fmt::format("{} in '{}'", failure, one.label));
    }
  }
  return failures;
}

void gate_speed(const ComparedCase& rival, double allowed, Outcome& outcome) {
  if (rival.ratio_low > 1 && rival.ratio > 1 + allowed) {
    outcome.gate_failures.push_back(fmt::format("--fail-if-slower {:g}%: '{}' is {:.1f}% slower",
                                                allowed * 100, rival.label,
                                                (*rival.ratio - 1) * 100));
  } else if (!rival.ratio_high || rival.ratio_high > 1 + allowed) {
    outcome.warnings.push_back(
        {"gate_undecided",
         fmt::format("--fail-if-slower passes '{}', but the samples do not rule out "
                     "that it is over {:g}% slower. Measure for longer.",
                     rival.label, allowed * 100)});
  }
}

}  // namespace

Words limit_failures(const Run& run, const Limits& limits) {
  Words failures;
  const auto check = [&](std::string_view name, auto limit, const auto& figure, auto text,
                         std::string_view where = "") {
    if (!limit || (figure && *figure <= *limit)) return;
    failures.push_back(fmt::format("--max-{} {}: {}{} {}", name, text(*limit), name, where,
                                   figure ? "is " + text(*figure) : "was not measured"));
  };
  const auto check_times = [&](const auto& figures, std::string_view where) {
    check("p50", limits.p50_ms, figures.p50_ms, time_text, where);
    check("p99", limits.p99_ms, figures.p99_ms, time_text, where);
  };
  // Pooled, a fast shape would hide a slow one.
  for (const ShapeResult& shape : run.shapes) check_times(shape, " at " + sizes_text(shape.dims));
  if (run.shapes.empty()) check_times(run.latency, "");
  check("memory", limits.memory_bytes, run.memory.model_bytes(), bytes_text);
  return failures;
}

void apply_gates(Comparison& comparison) {
  const Judging& judging = comparison.judging;
  Outcome& outcome = comparison.outcome;
  outcome.gate_failures = failures_of_cases(comparison);
  for (const ComparedCase& one : comparison.cases) {
    if (judging.fail_on_mismatch && one.outputs.match == false) {
      outcome.gate_failures.push_back(
          fmt::format("--fail-on-mismatch: the outputs of '{}' do not match", one.label));
    }
    if (one.verdict == Verdict::kBaseline || one.has_failed()) continue;
    if (judging.fail_on_mismatch && !one.outputs.match) {
      outcome.warnings.push_back(
          {"gate_undecided", fmt::format("--fail-on-mismatch could not check '{}': {}.", one.label,
                                         one.outputs.check.skipped.value_or(""))});
    }
    if (judging.fail_if_slower) gate_speed(one, *judging.fail_if_slower, outcome);
  }
}

void apply_limits(const Limits& limits, Result& result) {
  if (Run* run = std::get_if<Run>(&result.body)) {
    run->outcome.gate_failures = limit_failures(*run, limits);
    return;
  }
  auto& comparison = std::get<Comparison>(result.body);
  for (ComparedCase& one : comparison.cases) {
    const bool counts = !comparison.best || one.label == comparison.best->label;
    one.run.outcome.gate_failures = counts ? limit_failures(one.run, limits) : Words();
  }
  comparison.outcome.gate_failures = failures_of_cases(comparison);
}

}  // namespace ort_runner
