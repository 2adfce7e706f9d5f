#include "analysis/gates/gates.hpp"

#include <fmt/format.h>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/comparing/memory_change.hpp"

namespace ort_runner {
namespace {

// A suite's benchmark has no label.
std::string subject_of(const ComparedCase& rival) {
  return rival.label.empty() ? "it" : fmt::format("'{}'", rival.label);
}

std::string change_text(double ratio) {
  return ratio < 1 ? fmt::format("takes {:.1f}% less time", (1 - ratio) * 100)
                   : fmt::format("is {:.1f}% slower", (ratio - 1) * 100);
}

std::string load_reason(const Run& baseline, const Run& rival) {
  return fmt::format("{}{}", kLoadReason,
                     has_several_threads(baseline) || has_several_threads(rival)
                         ? ", or measure both with --threads 1, which load disturbs less"
                         : "");
}

// Why the ratio of `part` settles nothing, and what would.
std::string open_reason(const Run& baseline, const ComparedCase& rival, const ShapeRatio& part,
                        double allowed) {
  if (baseline.outcome.is_warned_of("busy_baseline"))
    return std::string(WarningCode("busy_baseline").doubt().reason);
  if (was_busy(baseline) || was_busy(rival.run)) return load_reason(baseline, rival.run);
  if (!part.ratio_high) return "an interval needs three processes. Save the runs with --repeat 10";
  if (rival.is_of_one_thread == false) {
    return "this virtual machine's CPUs lay further apart in one of the runs, which slows several "
           "threads. Measure both with --threads 1, or compare the two models themselves";
  }
  const char* advice =
      rival.fastest_ratio
          ? "Save both runs with more processes, or compare the two models themselves"
          : "Measure for longer";
  if (part.ratio > 1 + allowed) {
    return fmt::format("its interval is {} to {}. {}", ratio_text(part.ratio_low.value()),
                       ratio_text(*part.ratio_high), advice);
  }
  return fmt::format("may be up to {:.1f}% slower. {}", (*part.ratio_high - 1) * 100, advice);
}

}  // namespace

std::string speed_flag(double allowed) {
  return fmt::format("--fail-if-slower {:g}%", allowed * 100);
}

std::string size_flag(double allowed) {
  return fmt::format("--fail-if-larger {:g}%", allowed * 100);
}

bool is_speed_clear(const ComparedCase& rival, double allowed) {
  const auto is_above = [&](const auto& judged) { return judged.ratio_low > 1 + allowed; };
  const auto passes = [&](const auto& judged) {
    return speed_outcome(judged, allowed) == GateOutcome::kPassed;
  };
  return is_above(rival) || std::ranges::any_of(rival.shape_ratios, is_above) ||
         (passes(rival) && std::ranges::all_of(rival.shape_ratios, passes));
}

Gate speed_gate(const Run& baseline, const ComparedCase& rival, double allowed) {
  Gate gate{speed_flag(allowed), GateOutcome::kNotSettled, subject_of(rival) + " has no ratio",
            rival.label};
  if (!rival.ratio) return gate;
  std::vector<ShapeRatio> parts{
      {"", 0, rival.verdict, *rival.ratio, rival.ratio_low, rival.ratio_high}};
  std::ranges::copy(rival.shape_ratios, std::back_inserter(parts));
  const bool is_busy = was_busy(baseline) || was_busy(rival.run);
  const auto outcome_at = [&](const ShapeRatio& part) {
    const GateOutcome outcome = speed_outcome(part, allowed);
    // Under load, or from another time, the ratio itself may be the machine's doing.
    const bool may_be_machine = outcome == GateOutcome::kFailed &&
                                (is_busy || rival.fastest_ratio) && part.ratio_low <= 1 + allowed;
    return may_be_machine ? GateOutcome::kNotSettled : outcome;
  };
  const ShapeRatio& worst = *std::ranges::max_element(parts, {}, [&](const ShapeRatio& part) {
    const GateOutcome outcome = outcome_at(part);
    return std::tuple(outcome == GateOutcome::kFailed, outcome == GateOutcome::kNotSettled,
                      part.ratio);
  });
  const bool is_of_cpu_time = rival.is_of_cpu_time.value_or(false);
  gate.outcome = outcome_at(worst);
  gate.message = fmt::format("{} {}{}{}{}{}", subject_of(rival), change_text(worst.ratio),
                             rival.label.empty() ? " than the baseline" : "",
                             worst.shape.empty() ? "" : " at ", worst.shape,
                             is_of_cpu_time ? " by CPU time" : "");
  if (rival.is_of_one_thread == true) gate.message += ", judged with its times on one thread";
  if (gate.outcome == GateOutcome::kPassed && parts.size() > 1)
    gate.message += ", and no shape does worse";
  if (gate.outcome == GateOutcome::kFailed && rival.run.outcome.is_warned_of("inputs_differ"))
    gate.message += ", on other inputs";
  if (gate.outcome == GateOutcome::kNotSettled)
    gate.message += ", but " + open_reason(baseline, rival, worst, allowed);
  // Cases that take turns share the load, but its stalls would water a slowdown down.
  const bool is_far_faster =
      worst.ratio_high &&
      *worst.ratio_high * std::max(most_load_factor(baseline), most_load_factor(rival.run)) <=
          1 + allowed;
  if (is_busy && !is_of_cpu_time && !is_far_faster &&
      (has_several_threads(baseline) || has_several_threads(rival.run)))
    unsettle(gate, load_reason(baseline, rival.run));
  return gate;
}

Gate size_gate(const Run& baseline, const ComparedCase& rival, double allowed) {
  Gate gate{size_flag(allowed), GateOutcome::kNotSettled,
            subject_of(rival) + " and the baseline do not both have a reading of their memory",
            rival.label};
  const auto growth = judge_growth(baseline, rival.run, allowed);
  if (!growth) return gate;
  std::string_view when = growth->is_of_one_call ? " for one call" : "";
  if (growth->is_of_largest_need) when = " while loading or with its inputs";
  gate.outcome = growth->outcome;
  gate.message = fmt::format(
      "{} {} {}{}, and the baseline {}{}{}", subject_of(rival),
      growth->is_of_one_call ? "takes" : "needs", memory_text(growth->change.after), when,
      memory_text(growth->change.before), growth->remark.empty() ? "" : ", but ", growth->remark);
  return gate;
}

}  // namespace ort_runner
