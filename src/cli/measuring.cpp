#include "cli/measuring.hpp"

#include "analysis/run/run_result.hpp"
#include "cli/preparing/preparing.hpp"
#include "cli/publish.hpp"
#include "experiment/loop/choose_step.hpp"
#include "experiment/loop/spoken_tokens.hpp"
#include "experiment/prepare.hpp"
#include "experiment/run.hpp"
#include "inputs/loop/loop_data.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

// The graph looked like a loop, but the runtime took not even one generation of it.
bool generation_was_refused(const Record& record) {
  return record.failure && record.failure->error.cause() == Cause::kInputsRejected &&
         record.first().warmup.empty() && record.first().samples.empty() &&
         could_be_one_call(*record.plan);
}

Plan plan_one_call_instead(Case measured, const Error& refusal) {
  measured.loop.single_call = true;
  Plan plan = prepare(measured);
  explain_one_call(fmt::format("A generation failed: {}", refusal.brief()), plan);
  return plan;
}

Measured measure_run(const Options& options, const OpenLab& open_lab) {
  Case measured = made_ready(options.measured, options);
  Plan plan = prepare(measured);
  const Schedule& schedule = options.measured.schedule;
  if (schedule.cooldown_s > 0 && schedule.processes == 1) {
    plan.warnings.push_back(
        {"unused_flag", "--cooldown has no effect without --repeat, compare or tune."});
  }
  const Lab lab = open_lab(options.measured.profile, plan.warnings);
  if (const auto note = fit_tokens_to_speech(plan, std::array{&measured}, lab)) {
    std::vector<Warning> unused = plan.warnings;
    std::erase_if(unused, [](const Warning& one) { return !one.code.is("unused_flag"); });
    plan = prepare(measured);
    add_plan_warnings(unused, plan.warnings);
    plan.warnings.push_back(*note);
  }
  Record record = start_record(std::move(plan));
  measure(record, lab);
  if (generation_was_refused(record)) {
    record = start_record(plan_one_call_instead(measured, record.failure.value().error));
    measure(record, lab);
  }
  finish_repeats(record, lab);
  return {Kind::kRun, run_of(record), record.failure};
}

}  // namespace

// The time that a recording takes depends on how much is said in it.
std::optional<Warning> fit_tokens_to_speech(const Plan& plan, std::span<Case* const> cases,
                                            const Lab& lab) {
  const auto tokens = spoken_tokens(plan, lab);
  if (!tokens) return std::nullopt;
  for (Case* one : cases) one->loop.new_tokens = one->loop.new_tokens.value_or(*tokens);
  return Warning("prepared_data",
                 fmt::format("Each generation makes {} tokens, which is what the model "
                             "writes for these recordings on average.",
                             *tokens));
}

Measured measure_command(const Options& options, const OpenLab& open_lab) {
  const FileWatch watch;
  if (options.command == kCompare) return measure_comparison(options, open_lab);
  if (options.command == kTune) return measure_tuning(options, open_lab);
  if (options.command == kAccuracy) return measure_accuracy(options, open_lab);
  if (options.command == kOptimize) return measure_optimizing(options, open_lab);
  return measure_run(options, open_lab);
}

int measure_and_publish(const Options& options, Console& console) {
  std::optional<Publisher> publisher;
  std::vector<Warning> warned;
  auto [kind, body, failure] =
      measure_command(options, [&](bool with_traces, const std::vector<Warning>& warnings) {
        const Publisher& opened = publisher.emplace(options, console, with_traces);
        warned = opened.warn_early(warnings);
        defer_interrupts();
        return Lab{console, opened.traces(), opened.scratch()};
      });
  return publisher.value().publish(kind, result_of({.body = std::move(body)}).body, failure,
                                   warned);
}

}  // namespace ort_runner
