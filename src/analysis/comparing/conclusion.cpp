#include "analysis/comparing/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/judge/verdict.hpp"
#include "analysis/statistics/ratio.hpp"

namespace ort_runner {
namespace {

std::string quoted_label(const ComparedCase& one) { return fmt::format("'{}'", one.label); }

std::string interval_of(const ComparedCase& one) {
  if (one.is_of_cpu_time == true) {
    return fmt::format("between {} and {}, by CPU time, since the machine was busy",
                       ratio_text(one.ratio_low.value()), ratio_text(one.ratio_high.value()));
  }
  if (one.run.processes.size() < kFewestForSpread &&
      one.ratio_high == one.ratio.value() * kProcessFactor) {
    return fmt::format("processes of one model differ by less than {:g} times", kProcessFactor);
  }
  return fmt::format("95% interval {} to {}", ratio_text(one.ratio_low.value()),
                     ratio_text(one.ratio_high.value()));
}

std::string standing_of(const ComparedCase& rival, const std::string& baseline, double margin) {
  if (rival.verdict == Verdict::kSame) {
    return fmt::format("is as fast as {}, within {:g}%", baseline, margin * 100);
  }
  if (rival.verdict != Verdict::kUndecided) {
    return fmt::format("is {} than {}: it takes {:.2f} times as long ({})", name_of(rival.verdict),
                       baseline, rival.ratio.value(), interval_of(rival));
  }
  if (rival.is_of_cpu_time == false)
    return fmt::format("cannot be judged against {}: the machine was busy", baseline);
  if (!rival.ratio_low) {
    return fmt::format("cannot be judged against {}: an interval needs three processes", baseline);
  }
  return fmt::format("could not be told apart from {} ({})", baseline, interval_of(rival));
}

// Names the slowest shape, if the overall ratio would hide it.
std::string slowest_shape_of(const ComparedCase& rival) {
  constexpr double kFarWorse = 1.2;
  const ShapeRatio* worst = nullptr;
  for (const ShapeRatio& shape : rival.shape_ratios) {
    if (shape.verdict == Verdict::kSlower && (worst == nullptr || shape.ratio > worst->ratio))
      worst = &shape;
  }
  if (worst == nullptr ||
      (rival.verdict == Verdict::kSlower && worst->ratio < rival.ratio.value() * kFarWorse))
    return "";
  return fmt::format("; at {} it takes {:.2f} times as long", worst->shape, worst->ratio);
}

std::string count_of_verdicts(const std::vector<const ComparedCase*>& rivals) {
  std::map<Verdict, int> counts;
  for (const ComparedCase* rival : rivals) ++counts[rival->verdict];
  Words parts;
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  return list_text(parts);
}

// A sentence for a setting that is advised, with the space before it.
std::string outputs_of_advice(const CheckedOutputs& outputs) {
  if (outputs.check.decided_by == "task" && outputs.answers.agreement)
    return fmt::format(" It {}.", agreement_text(outputs.answers));
  if (!outputs.match) {
    return fmt::format(" Its outputs were not checked: {}.", outputs.check.skipped.value_or(""));
  }
  const auto left_out = std::ranges::count_if(
      outputs.check.outputs, [](const OutputError& output) { return output.skipped.has_value(); });
  return fmt::format(" Its outputs match on {}{}.", outputs.check.ran_on.value_or("the inputs"),
                     left_out > 0 ? fmt::format(", with {} not checked", left_out) : "");
}

// The table gives the models' needs, whereas the ratio is of whole processes.
std::string needs_text(const ComparedCase& defaults, const ComparedCase& advised) {
  return fmt::format("the model needed {} with it and {} without. With the runtime counted too, ",
                     memory_text(advised.run.memory.model_bytes().value_or(0)),
                     memory_text(defaults.run.memory.model_bytes().value_or(0)));
}

}  // namespace

std::string compare_conclusion(const Cases& cases, double margin) {
  const std::string baseline = quoted_label(cases.front());
  if (cases.front().has_failed()) {
    return fmt::format("The baseline {} failed, so nothing can be compared.", baseline);
  }
  std::vector<const ComparedCase*> rivals;
  Words wrong;
  for (const ComparedCase& one : cases) {
    if (one.verdict != Verdict::kBaseline && one.ratio) rivals.push_back(&one);
    if (one.outputs.match == false) wrong.push_back(quoted_label(one));
  }
  if (rivals.empty()) {
    return fmt::format("No case besides {} was measured, so nothing can be compared.", baseline);
  }
  // A case that is known to be faster leads one that only looks it.
  const ComparedCase& leader = **std::ranges::min_element(rivals, {}, [](const ComparedCase* one) {
    return std::pair(one->verdict != Verdict::kFaster, one->ratio);
  });
  std::string text =
      fmt::format("{} {}", quoted_label(leader), standing_of(leader, baseline, margin)) +
      slowest_shape_of(leader);
  if (rivals.size() > 1) {
    text = fmt::format("Of {} cases ({}), the {} {}", rivals.size(), count_of_verdicts(rivals),
                       leader.ratio < 1 ? "leader" : "closest", text);
  }
  const CheckedOutputs& outputs = leader.outputs;
  const bool is_generated = contains(outputs.check.ran_on.value_or(""), "generated");
  const bool has_changed = outputs.check.decided_by == "task" ||
                           (!is_generated && outputs.answers.agreement.value_or(1) < 1);
  const std::string kept = has_changed ? agreement_text(outputs.answers) : "";
  if (!kept.empty()) text += "; it " + kept;
  if (!wrong.empty())
    text += fmt::format(", {} the outputs of {} do not match", kept.empty() ? "but" : "and",
                        list_text(wrong));
  if (!outputs.match && is_generated && outputs.check.decided_by == "error" && wrong.empty())
    text += "; give --data to check its answers";
  return text + '.';
}

std::string tune_conclusion(const Comparison& tuning) {
  // By Objective.
  static constexpr std::array kScores{"p50", "p99", "mean time per inference",
                                      "CPU time per inference", "memory"};
  const ComparedCase& defaults = tuning.cases.front();
  const ComparedCase& last = tuning.cases.back();
  if (tuning.outcome.status == Status::kInterrupted)
    return "The search was interrupted, so it has no result.";
  if (defaults.has_failed()) return "The model does not run with the defaults.";
  const Objective objective = tuning.judging.objective;
  const std::string_view score = kScores.at(static_cast<std::size_t>(objective));
  if (!tuning.best.value().flags.empty()) {
    const std::string p50 = fmt::format(", and its p50 about {:.2f} times",
                                        last.p50_ms.value() / defaults.p50_ms.value());
    return fmt::format(
        "Use {}. In a separate check, {}its {} was {:.2f} times that of the defaults ({}){}.{}",
        last.label, objective == Objective::kMemory ? needs_text(defaults, last) : "", score,
        last.ratio.value(), interval_of(last), objective == Objective::kLatency ? "" : p50,
        outputs_of_advice(last.outputs));
  }
  if (&last != &defaults && last.outputs.match == false) {
    return fmt::format("Keep the defaults: {} led the search, but its outputs differ from theirs.",
                       quoted_label(last));
  }
  if (last.verdict == Verdict::kUndecided && last.ratio_low &&
      last.ratio < 1 / (1 + tuning.judging.margin)) {
    return fmt::format(
        "Keep the defaults for now: {} may be better ({}), and a larger --time-budget could tell.",
        quoted_label(last), interval_of(last));
  }
  const auto& trials = tuning.trials.value();
  const auto untried = std::ranges::count(trials, kNotTried, &SettingTrial::outcome);
  if (untried > 0 && untried == std::ssize(trials)) {
    return "Nothing was tried: the other settings did not fit in the --time-budget.";
  }
  const std::string evidence =
      tuning.cases.size() == 1
          ? fmt::format("no setting lowered the {}", score)
          : fmt::format("{} led the search, but a separate check did not confirm it",
                        quoted_label(last));
  if (untried > 0) {
    return fmt::format("Keep the defaults for now: {}, and {} did not fit in the --time-budget.",
                       evidence, count_text(untried, "setting"));
  }
  return fmt::format("The defaults are already best: {}.", evidence);
}

}  // namespace ort_runner
