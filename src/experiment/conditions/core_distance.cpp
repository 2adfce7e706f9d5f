#include "experiment/conditions/core_distance.hpp"

#include "analysis/statistics/series.hpp"
#include "experiment/timed_process.hpp"
#include "platform/machine/cpus.hpp"

namespace ort_runner {

void read_core_distance(Record& record) {
  const auto& load = record.first().load;
  const std::int64_t threads = load ? load->session_threads.value_or(1) : 1;
  if (threads < 2 || record.plan->provider() != "cpu") return;
  if (const auto ms = virtual_core_distance_ms(record.conditions.cpus))
    record.core_distance.round_trips_ms.push_back(*ms);
}

void add_one_thread_processes(Record& record, const Lab& lab) {
  const Plan& timed = *record.plan;
  if (record.failure || !lab.holds_time_to_baseline ||
      record.core_distance.round_trips_ms.empty() || timed.inputs.set_count() > 1 ||
      timed.schedule().callers > 1 || timed.schedule().rate_hz)
    return;
  Record aside{.plan = record.plan, .processes = {ProcessRecord()}};
  aside.replan([&](Plan& plan) {
    plan.measured.session.threads = 1;
    plan.measured.limits = {};
    // A stream's later calls may cost more, so it makes as many.
    if (!plan.traits().carries_state)
      plan.measured.schedule.duration_s = record.first().usage.value().seconds;
  });
  const double start = lab.seconds();
  Times& times = record.core_distance.one_thread_p50s_ms;
  while (2 * times.size() < record.processes.size()) {
    lab.console.waiting("timing it on one thread", lab.seconds() - start);
    const Console::Subtask without_progress(lab.console);
    const ProcessRecord process = timed_process(aside, lab, {.follows_another = true});
    record.failure = process.failure;
    if (record.failure) return;
    times.push_back(median(times_of(process.samples)));
  }
}

}  // namespace ort_runner
