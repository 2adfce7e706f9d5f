#include "analysis/suite/baseline.hpp"

#include "analysis/comparing/saved_runs.hpp"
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

std::string weight_hashes(const Run& run) {
  std::string hashes;
  for (const FileResult& file : run.model.external_data)
    hashes += (hashes.empty() ? "" : " ") + file.content_hash.get().value_or("");
  return hashes;
}

std::vector<Difference> differences_of(const Comparison& pair) {
  const Run& earlier = pair.cases.front().run;
  const Run& later = pair.cases.back().run;
  std::vector<Difference> differences = pair.differences;
  const auto add = [&](const char* name, const std::string& then, const std::string& now) {
    if (then != now) differences.push_back({name, {setting_value(then), setting_value(now)}});
  };
  add("external_data_hash", weight_hashes(earlier), weight_hashes(later));
  const auto is_about_inputs = [](const Warning& one) { return one.code.is("inputs_differ"); };
  if (std::ranges::any_of(later.outcome.warnings, is_about_inputs))
    add("inputs", "one set", "another");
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
  // As a case, each was warned of inputs that are not its own comparison's first.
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
  Gate gate = pair.outcome.gates.back();
  if (earlier.system.emulated || later.system.emulated) unsettle(gate, "that is an emulator's");
  if (std::ranges::any_of(change.differences, is_of_the_machine))
    unsettle(gate, "that was measured on another machine");
  return {change, gate.outcome, gate.message};
}

JudgedRun judge_run(const Run* earlier, const Run& later, const ChangeRule& rule) {
  if (earlier == nullptr) return {{}, GateOutcome::kSkipped, "there is no baseline for it"};
  if (earlier->outcome.status != Status::kOk)
    return {{}, GateOutcome::kSkipped, "it did not finish in the baseline"};
  if (later.outcome.status != Status::kOk) return {.message = "the run did not finish"};
  try {
    return judge_pair(*earlier, later, rule);
  } catch (const std::exception&) {
    // What has just been measured must not be lost over it.
    return {.message = "the baseline was changed after it was saved: its figures disagree"};
  }
}

const Run* run_labelled(const Benchmark* benchmark, const std::optional<std::string>& label) {
  if (benchmark == nullptr) return nullptr;
  const std::vector<LabelledRun> runs = benchmark->runs();
  const auto found = std::ranges::find(runs, label, &LabelledRun::label);
  return found != runs.end() ? found->run : nullptr;
}

std::optional<double> score_in(const Benchmark& benchmark, const std::string& label) {
  const auto* accuracy = std::get_if<Accuracy>(&benchmark.body);
  if (accuracy == nullptr) return std::nullopt;
  const auto found = std::ranges::find(accuracy->cases, label, &AccuracyCase::label);
  if (found == accuracy->cases.end()) return std::nullopt;
  const auto& score = found->score;
  return score ? std::optional(score->value) : std::nullopt;
}

}  // namespace

bool is_of_the_machine(const Difference& difference) {
  return difference.setting == "device" || difference.setting == "cpu" ||
         difference.setting == "usable_cpus";
}

void judge_change(Benchmark& benchmark, const Benchmark* earlier, const ChangeRule& rule) {
  if (earlier != nullptr && earlier->kind != benchmark.kind) earlier = nullptr;
  const auto judge = [&](const std::optional<std::string>& label, Run& run) {
    auto [change, outcome, message] = judge_run(run_labelled(earlier, label), run, rule);
    if (rule.fail_if_slower) add_gate({speed_flag(*rule.fail_if_slower), outcome, message}, run);
    if (!change) return;
    change->label = label;
    if (label) {
      change->baseline_score = score_in(*earlier, *label);
      benchmark.case_changes.push_back(*change);
    }
    if (!benchmark.change || change->ratio > benchmark.change->ratio) benchmark.change = change;
  };
  std::visit(
      [&](auto& held) {
        if constexpr (requires { held.cases; }) {
          for (auto& one : held.cases) judge(one.label, one.run);
          if (rule.fail_if_slower) apply_gates(held);
        } else {
          judge(std::nullopt, held);
        }
      },
      benchmark.body);
}

}  // namespace ort_runner
