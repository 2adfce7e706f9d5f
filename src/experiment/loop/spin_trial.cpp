#include "experiment/loop/spin_trial.hpp"

#include <fmt/format.h>

#include "experiment/process.hpp"

namespace ort_runner {
namespace {

constexpr double kTrialSeconds = 1;
// Less of a CPU than this is not worth a second process.
constexpr double kLeastIdleShare = 0.02;

// The share of a CPU that went by between the calls, even if each call kept all threads busy.
double idle_share(const ProcessRecord& process) {
  const Usage& usage = process.usage.value();
  double inside_s = 0;
  for (const Sample& sample : process.samples) inside_s += sample.ms / 1000;
  const auto threads = static_cast<double>(process.load.value().session_threads.value_or(1));
  return (usage.cpu_seconds - (inside_s * threads)) / usage.seconds;
}

Usage usage_without_spinning(const Plan& plan, const Lab& lab) {
  Workload workload = workload_of(plan);
  for (LoadRequest& request : workload.models) {
    request.settings.intra_op_spinning = request.settings.inter_op_spinning = false;
    std::erase_if(request.settings.session_config,
                  [](const auto& entry) { return entry.first.ends_with(".allow_spinning"); });
  }
  Schedule schedule = plan.schedule();
  schedule.duration_s = kTrialSeconds;
  schedule.warmup += plan.wiring.calls_to_fill;
  Process process(lab, schedule, lab.events("trying it without spinning", schedule));
  process.load(plan.measured.runtime, workload, plan.inputs.all_sets());
  Samples unused;
  const BatchCost cost = process.worker->time({.schedule = schedule}, {unused, unused});
  process.worker->unload();
  return cost.measured;
}

}  // namespace

void try_without_spinning(Record& record, const Lab& lab) {
  const Plan& plan = *record.plan;
  const ProcessRecord& first = record.first();
  if (!plan.schedule().rate_hz || !first.usage || !plan.engine().has_providers ||
      plan.measured.session.intra_op_spinning == false || !(idle_share(first) > kLeastIdleShare))
    return;
  const Usage calm = usage_without_spinning(plan, lab);
  const double with = first.usage->cpu_seconds / first.usage->seconds;
  const double without = calm.cpu_seconds / calm.seconds;
  if (!(without < with / 2)) return;
  record.warnings.push_back(
      {"idle_spinning",
       fmt::format("Most of the CPU time goes into threads that spin between calls. The run used "
                   "{:.0f}% of a CPU, and a second one without spinning used {:.1f}%. Use "
                   "--intra-op-spinning off or --threads 1, and set the same in your app.",
                   with * 100, without * 100)});
}

}  // namespace ort_runner
