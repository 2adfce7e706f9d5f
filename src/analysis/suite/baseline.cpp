#include "analysis/suite/baseline.hpp"

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/memory_change.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/judge/verdict.hpp"
#include "analysis/suite/saved_answers.hpp"

namespace ort_runner {
namespace {

// Another checkout has other paths. Hashes and versions say whether the files themselves differ.
Run with_paths_of(const Run& later, Run earlier) {
  const Case& now = later.config.asked;
  Case& then = earlier.config.asked;
  earlier.model.file.path = later.model.file.path;
  then.inputs.archives = now.inputs.archives;
  then.inputs.files = now.inputs.files;
  then.runtime.ort_dylib = now.runtime.ort_dylib;
  then.runtime.tract_dylib = now.runtime.tract_dylib;
  then.runtime.python = now.runtime.python;
  return earlier;
}

std::vector<Difference> differences_of(const Comparison& pair) {
  std::vector<Difference> differences = pair.differences;
  // A --dim list is held as its first size and as a cycle. One entry says it.
  for (const Difference& cycle : pair.differences) {
    if (!cycle.setting.starts_with("dim_cycles:")) continue;
    const std::string name = "dims" + cycle.setting.substr(cycle.setting.find(':'));
    const auto first = std::ranges::find(pair.differences, name, &Difference::setting);
    std::erase_if(differences, [&](const Difference& one) { return one.setting == name; });
    Difference& list = *std::ranges::find(differences, cycle.setting, &Difference::setting);
    list.setting = name;
    for (std::size_t i = 0; first != pair.differences.end() && i < list.values.size(); ++i) {
      if (list.values[i] == SettingValue()) list.values[i] = first->values.at(i);
    }
  }
  if (pair.cases.back().run.outcome.is_warned_of("inputs_differ"))
    differences.push_back({"inputs", {setting_value("one set"), setting_value("another")}});
  return differences;
}

struct JudgedRun {
  std::optional<Change> change;
  std::vector<Gate> gates;
  Retry retry = Retry::kNone;
};

// Each of the rule's gates gets the same outcome.
JudgedRun unjudged(const ChangeRule& rule, GateOutcome outcome, const std::string& why) {
  JudgedRun judged;
  if (rule.fail_if_slower) judged.gates.push_back({speed_flag(*rule.fail_if_slower), outcome, why});
  if (rule.fail_if_larger) judged.gates.push_back({size_flag(*rule.fail_if_larger), outcome, why});
  if (rule.min_agreement)
    judged.gates.push_back({agreement_flag(*rule.min_agreement), outcome, why});
  return judged;
}

// No other gate may pass for a model that has stopped working.
void hold_to_answers(const Run& earlier, const Run& later, const ChangeRule& rule,
                     JudgedRun& judged) {
  constexpr double kUsualAgreement = 0.98;
  if (earlier.saved_answers.empty() && later.saved_answers.empty() && !rule.min_agreement) return;
  const double limit = rule.min_agreement.value_or(kUsualAgreement);
  HeldAnswers held = held_to(earlier.saved_answers, later.saved_answers);
  if (earlier.saved_answers.empty()) {
    held.remark = later.saved_answers.empty() ? "it has no answers, which need --data"
                                              : "the baseline holds no answers. Save it again";
  }
  Gate gate{agreement_flag(limit), GateOutcome::kNotSettled, held.remark};
  Change& change = judged.change.value();
  change.answers = held.answers;
  if (held.answers) {
    // The same data must get the same answers, so the share decides without its interval.
    const bool is_kept =
        held.answers->agreement >= limit - 1e-12 && !loses_a_class_or_floods(*held.answers, limit);
    gate.outcome = is_kept ? GateOutcome::kPassed : GateOutcome::kFailed;
    gate.message = "against the baseline, it " + agreement_text(*held.answers) + held.remark;
  } else {
    change.answers_not_compared = held.remark;
    if (held.are_lost && later.data.has_value() == earlier.data.has_value())
      gate.outcome = GateOutcome::kFailed;
  }
  const bool has_a_say = gate.outcome != GateOutcome::kNotSettled || held.are_to_other_data;
  if (rule.min_agreement || (rule.has_any_gate && has_a_say))
    judged.gates.push_back(std::move(gate));
}

Comparison pair_of(const Run& earlier, const Run& later, const ChangeRule& rule) {
  Cases cases(2);
  cases.front().run = with_paths_of(later, earlier);
  cases.back().run = later;
  // Such a warning is about the first case of the run's own comparison, not about this pair.
  for (ComparedCase& one : cases) {
    std::erase_if(one.run.outcome.warnings,
                  [](const Warning& warning) { return warning.code.is("inputs_differ"); });
  }
  CompareSettings settings{.margin = rule.margin};
  settings.fail_if_slower = rule.fail_if_slower;
  settings.fail_if_larger = rule.fail_if_larger;
  return compare_saved_runs(std::move(cases), settings, {});
}

Retry retry_for(const Comparison& pair, double allowed) {
  // A machine can be this much slower for some seconds, with no load to be seen.
  constexpr double kSlowSpell = 2;
  const ComparedCase& rival = pair.cases.back();
  const GateOutcome outcome = speed_gate(pair.cases.front().run, rival, allowed).outcome;
  if (outcome == GateOutcome::kPassed ||
      reason_to_doubt(doubts_of(pair, rival), aspect::kTime | aspect::kDifference))
    return Retry::kNone;
  if (was_busy(rival.run)) return outcome == GateOutcome::kFailed ? Retry::kNone : Retry::kForLoad;
  if (!rival.ratio_low) return Retry::kNone;
  if (!is_speed_clear(rival, allowed)) return Retry::kForNoise;
  return rival.ratio_low > kSlowSpell * (1 + allowed) ? Retry::kNone : Retry::kToConfirm;
}

// Samples far below its p50 suggest unseen neighbours, whose spells a longer run would outlast.
bool may_be_one_slow_spell(const Run& run, double allowed) {
  constexpr double kLongerThanASpellMs = 10'000;
  double timed_ms = 0;
  for (const ProcessResult& process : run.processes) timed_ms += process.duration_ms;
  const auto fastest = fastest_times(run);
  return timed_ms < kLongerThanASpellMs && fastest.size() == 1 &&
         run.latency.p50_ms.value_or(0) > fastest.begin()->second * (1 + allowed);
}

// A run without a baseline is the next one's, which can make up for none of its load or noise.
Retry retry_as_baseline(const Run& run, ChangeRule rule) {
  if (!rule.fail_if_slower || run.outcome.status != Status::kOk) return Retry::kNone;
  if (was_busy(run)) return Retry::kForLoad;
  rule.fail_if_slower = *rule.fail_if_slower / 2;
  if (may_be_one_slow_spell(run, rule.fail_if_slower.value())) return Retry::kForNoise;
  return retry_for(pair_of(run, run, rule), rule.fail_if_slower.value());
}

JudgedRun judge_pair(const Run& earlier, const Run& later, const ChangeRule& rule) {
  const Comparison pair = pair_of(earlier, later, rule);
  const ComparedCase& rival = pair.cases.back();
  JudgedRun judged;
  judged.change = Change{.verdict = rival.verdict,
                         .baseline_p50_ms = pair.cases.front().p50_ms,
                         .baseline_memory_bytes = earlier.memory.model_bytes(),
                         .ratio = rival.ratio,
                         .ratio_low = rival.ratio_low,
                         .ratio_high = rival.ratio_high,
                         .is_of_cpu_time = rival.is_of_cpu_time,
                         .is_of_one_thread = rival.is_of_one_thread,
                         .shape_ratios = rival.shape_ratios,
                         .generation_ratios = rival.generation_ratios,
                         .differences = differences_of(pair)};
  if (const auto memory = change_of_need(earlier, later))
    judged.change->memory_bytes = memory->after;
  for (const Gate& gate : pair.outcome.gates)
    judged.gates.push_back({gate.flag, gate.outcome, gate.message});
  hold_to_answers(earlier, later, rule, judged);
  if (rule.fail_if_slower) judged.retry = retry_for(pair, *rule.fail_if_slower);
  return judged;
}

JudgedRun judge_run(const Run& earlier, const Run& later, const ChangeRule& rule) {
  if (later.outcome.status != Status::kOk)
    return unjudged(rule, GateOutcome::kNotSettled, "the run did not finish");
  try {
    return judge_pair(earlier, later, rule);
  } catch (const std::exception&) {
    // A damaged baseline must not cost the measurement that has just been made.
    return unjudged(rule, GateOutcome::kNotSettled,
                    "the baseline's figures disagree, as if it was changed after it was saved");
  }
}

// The earlier case with the same label. If there is none, the case may have been renamed in place,
// as from v1.onnx to v2.onnx.
std::optional<std::size_t> earlier_place(const std::vector<LabelledRun>& earlier,
                                         const std::vector<LabelledRun>& later, std::size_t place) {
  const auto found = std::ranges::find(earlier, later[place].label, &LabelledRun::label);
  if (found != earlier.end()) return static_cast<std::size_t>(found - earlier.begin());
  const bool is_renamed = earlier.size() == later.size() &&
                          std::ranges::count(later, earlier[place].label, &LabelledRun::label) == 0;
  return is_renamed ? std::optional(place) : std::nullopt;
}

JudgedRun judge_case(const Benchmark& benchmark, std::size_t place, const Benchmark* earlier,
                     const ChangeRule& rule) {
  const std::vector<LabelledRun> now = benchmark.runs();
  const auto lacking = [&](std::string_view why) {
    if (!rule.needs_baseline) {
      JudgedRun judged = unjudged(rule, GateOutcome::kSkipped, std::string(why));
      judged.retry = retry_as_baseline(*now[place].run, rule);
      return judged;
    }
    if (now[place].run->outcome.status != Status::kOk)
      return unjudged(rule, GateOutcome::kNotSettled, "the run did not finish");
    return unjudged(rule, GateOutcome::kFailed,
                    std::string(why) + ". If that is expected, add --allow-missing-baseline");
  };
  if (earlier == nullptr) return lacking(kNoBaseline);
  if (earlier->kind != benchmark.kind) return lacking("it was of another kind in the baseline");
  const std::vector<LabelledRun> before = earlier->runs();
  const std::optional<std::size_t> then = earlier_place(before, now, place);
  if (!then) return lacking("the baseline has no such case");
  if (before[*then].run->outcome.status != Status::kOk)
    return lacking("it did not finish in the baseline");
  JudgedRun judged = judge_run(*before[*then].run, *now[place].run, rule);
  if (!judged.change) return judged;
  judged.change->label = now[place].label;
  if (const auto* accuracy = std::get_if<Accuracy>(&earlier->body)) {
    if (const auto& score = accuracy->cases[*then].score)
      judged.change->baseline_score = score->value;
  }
  return judged;
}

}  // namespace

Retry judge_change(Benchmark& benchmark, const Benchmark* earlier, const ChangeRule& rule) {
  std::size_t place = 0;
  Retry retry = Retry::kNone;
  const bool has_any_gate = rule.fail_if_slower || rule.fail_if_larger || rule.min_agreement ||
                            !benchmark.outcome().gates.empty();
  const auto judge = [&](Run& run) {
    // One of its own limits may be missed only because of the load.
    if (std::ranges::any_of(run.outcome.gates, &Gate::is_open_for_load)) retry = Retry::kForLoad;
    ChangeRule own = rule;
    own.has_any_gate = has_any_gate;
    if (run.saved_answers.empty() && !rule.needs_answers) own.min_agreement.reset();
    auto [change, gates, own_retry] = judge_case(benchmark, place++, earlier, own);
    retry = std::max(retry, own_retry);
    for (Gate& gate : gates) add_gate(std::move(gate), run);
    if (!change) return;
    if (change->label) benchmark.case_changes.push_back(*change);
    if (!benchmark.change || change->ratio > benchmark.change->ratio) benchmark.change = change;
  };
  std::visit(
      [&](auto& held) {
        if constexpr (requires { held.cases; }) {
          for (auto& one : held.cases) judge(one.run);
          if (has_any_gate) apply_gates(held);
        } else {
          judge(held);
        }
      },
      benchmark.body);
  return retry;
}

}  // namespace ort_runner
