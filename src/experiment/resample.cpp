#include "experiment/resample.hpp"

#include "core/clock.hpp"
#include "experiment/run.hpp"

namespace ort_runner {

void resample(Record& record, Console& console) {
  const Case& measured = record.measured;
  const std::size_t warmup_before = record.warmup_ms.size();
  const std::size_t samples_before = record.samples_ms.size();
  std::string phase = "runtime";
  try {
    // The first process has shown the log.
    Worker worker(
        measured.schedule.load_timeout_s,
        {.log = [](std::string_view) {},
         .waiting = [&](std::string_view step, double seconds) { console.waiting(step, seconds); },
         .timed = [](std::int64_t, double) {}});
    worker.start(measured.runtime);
    worker.prime(measured.session);
    phase = "inputs";
    worker.make_inputs(record.plan);
    phase = "load";
    const double load_ms = worker.load(load_request(record), record.model).load_ms;
    phase = "measure";
    const double cpu_ms = worker.time(measured.schedule, record.warmup_ms, record.samples_ms);
    record.processes.push_back({load_ms, record.warmup_ms.size() - warmup_before,
                                record.samples_ms.size() - samples_before, cpu_ms});
    worker.unload();
  } catch (const std::exception& error) {
    record.failure = failure_of(error, phase);
  }
}

void finish_repeats(Record& record, Console& console) {
  const auto wanted = static_cast<double>(record.measured.schedule.processes - 1);
  const auto start = Clock::now();
  while (!record.failure && std::ssize(record.processes) < record.measured.schedule.processes) {
    resample(record, console);
    console.advance("repeating", static_cast<double>(record.processes.size() - 1) / wanted,
                    seconds_since(start));
  }
  console.clear();
}

}  // namespace ort_runner
