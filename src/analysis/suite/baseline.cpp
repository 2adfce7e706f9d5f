#include "analysis/suite/baseline.hpp"

#include "analysis/comparing/comparison.hpp"
#include "analysis/gates/gates.hpp"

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
  GateOutcome outcome = GateOutcome::kNotSettled;
  std::string message;
};

JudgedRun judge_pair(const Run& earlier, const Run& later, const ChangeRule& rule) {
  Cases cases(2);
  cases.front().run = with_paths_of(later, earlier);
  cases.back().run = later;
  // Such a warning is about the first case of the run's own comparison, not about this pair.
  for (ComparedCase& one : cases) {
    std::erase_if(one.run.outcome.warnings,
                  [](const Warning& warning) { return warning.code.is("inputs_differ"); });
  }
  const Comparison pair = compare_saved_runs(
      std::move(cases), {.margin = rule.margin, .fail_if_slower = rule.fail_if_slower}, {});
  const ComparedCase& rival = pair.cases.back();
  const Change change{.verdict = rival.verdict,
                      .baseline_p50_ms = pair.cases.front().p50_ms,
                      .baseline_memory_bytes = earlier.memory.model_bytes(),
                      .ratio = rival.ratio,
                      .ratio_low = rival.ratio_low,
                      .ratio_high = rival.ratio_high,
                      .shape_ratios = rival.shape_ratios,
                      .generation_ratios = rival.generation_ratios,
                      .differences = differences_of(pair)};
  if (!rule.fail_if_slower) return {change};
  const Gate& gate = pair.outcome.gates.back();
  return {change, gate.outcome, gate.message};
}

JudgedRun judge_run(const Run& earlier, const Run& later, const ChangeRule& rule) {
  if (earlier.outcome.status != Status::kOk)
    return {{}, GateOutcome::kSkipped, "it did not finish in the baseline"};
  if (later.outcome.status != Status::kOk) return {.message = "the run did not finish"};
  try {
    return judge_pair(earlier, later, rule);
  } catch (const std::exception&) {
    // A damaged baseline must not cost the measurement that has just been made.
    return {.message = "the baseline was changed after it was saved: its figures disagree"};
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
  const auto skipped = [](std::string_view why) {
    return JudgedRun{{}, GateOutcome::kSkipped, std::string(why)};
  };
  if (earlier == nullptr) return skipped(kNoBaseline);
  if (earlier->kind != benchmark.kind) return skipped("it was of another kind in the baseline");
  const std::vector<LabelledRun> before = earlier->runs();
  const std::vector<LabelledRun> now = benchmark.runs();
  const std::optional<std::size_t> then = earlier_place(before, now, place);
  if (!then) return skipped("the baseline has no such case");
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

void judge_change(Benchmark& benchmark, const Benchmark* earlier, const ChangeRule& rule) {
  std::size_t place = 0;
  const auto judge = [&](Run& run) {
    auto [change, outcome, message] = judge_case(benchmark, place++, earlier, rule);
    if (rule.fail_if_slower) add_gate({speed_flag(*rule.fail_if_slower), outcome, message}, run);
    if (!change) return;
    if (change->label) benchmark.case_changes.push_back(*change);
    if (!benchmark.change || change->ratio > benchmark.change->ratio) benchmark.change = change;
  };
  std::visit(
      [&](auto& held) {
        if constexpr (requires { held.cases; }) {
          for (auto& one : held.cases) judge(one.run);
          if (rule.fail_if_slower) apply_gates(held);
        } else {
          judge(held);
        }
      },
      benchmark.body);
}

}  // namespace ort_runner
