#include "experiment/memory/further_processes.hpp"

#include <algorithm>

#include "analysis/comparing/memory_change.hpp"
#include "analysis/run/run_result.hpp"
#include "experiment/memory/memory_pass.hpp"
#include "experiment/timed_process.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// A peak that one process in five reaches is then seen 99 times in 100.
constexpr std::size_t kWantedMemoryProcesses = 20;
constexpr std::size_t kFewestMemoryProcesses = 3;
constexpr double kSecondsForMemoryProcesses = 10;

bool needs_memory_processes(const Record& record, const Lab& lab) {
  const Case& measured = record.plan->measured;
  if (record.failure || !has_memory_gate(measured, lab) || runs_in_an_arena(measured) ||
      !provider_named(record.plan->provider()).memory_is_in_process)
    return false;
  const Memory memory = memory_of(record);
  return !memory.growth_bytes_per_call && memory.working_set.highest_peak() > kLeastMemoryChange;
}

// The same calls, back to back, and no more of them than a verdict takes.
Record record_for_memory(const Record& record) {
  Record aside{.plan = record.plan, .processes = {ProcessRecord()}, .pass = record.pass};
  aside.replan([&](Plan& plan) {
    Schedule& schedule = plan.measured.schedule;
    schedule.iterations =
        std::min<std::int64_t>(std::ssize(record.first().samples), kCallsForAVerdict);
    schedule.duration_s = kSecondsForAVerdictOnTheHeap;
    schedule.precision = schedule.rate_hz = std::nullopt;
  });
  return aside;
}

}  // namespace

void add_memory_processes(Record& record, const Lab& lab) {
  if (!needs_memory_processes(record, lab)) return;
  Record aside = record_for_memory(record);
  const double start = lab.seconds();
  for (std::size_t done = record.processes.size(); done < kWantedMemoryProcesses; ++done) {
    const double spent = lab.seconds() - start;
    if (done >= kFewestMemoryProcesses && spent >= kSecondsForMemoryProcesses) return;
    lab.console.waiting("reading memory in further processes", spent);
    const Console::Subtask without_progress(lab.console);
    ProcessRecord process = timed_process(aside, lab, {.reads_memory = true});
    record.failure = process.failure;
    if (record.failure) return;
    record.memory_processes.push_back(std::move(process));
  }
}

}  // namespace ort_runner
