#include "cli/measuring.hpp"

#include "analysis/run/run_result.hpp"
#include "cli/publish.hpp"
#include "experiment/prepare.hpp"
#include "experiment/run.hpp"
#include "platform/interrupts.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

Measured measure_run(const Options& options, const OpenLab& open_lab) {
  Plan plan = prepare(options.measured);
  const Schedule& schedule = options.measured.schedule;
  if (schedule.cooldown_s > 0 && schedule.processes == 1) {
    plan.warnings.push_back(
        {"unused_flag", "--cooldown has no effect without --repeat, compare or tune."});
  }
  const Lab lab = open_lab(options.measured.profile, plan.warnings);
  Record record = start_record(std::move(plan));
  measure(record, lab);
  finish_repeats(record, lab);
  return {Kind::kRun, run_of(record), record.failure};
}

}  // namespace

Measured measure_command(const Options& options, const OpenLab& open_lab) {
  if (options.command == kCompare) return measure_comparison(options, open_lab);
  if (options.command == kTune) return measure_tuning(options, open_lab);
  if (options.command == kAccuracy) return measure_accuracy(options, open_lab);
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
