#include "analysis/warnings/warnings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/series.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

// Those that compute at one time; 0 where that is not known.
std::int64_t busy_threads(const Record& record) {
  const SessionSettings& session = record.plan->measured.session;
  // Other providers start threads that compute nothing.
  if (!record.first().load || session.provider != "cpu") return 0;
  std::int64_t threads = record.first().load->session_threads.value_or(0);
  if (session.execution_mode == "parallel") {
    // The count is of both pools, which share the calling thread.
    const std::int64_t given =
        std::max(session.threads.value_or(0), session.inter_op_threads.value_or(0));
    const bool both_given = session.threads > 0 && session.inter_op_threads > 0;
    const std::int64_t left = given > 0 ? threads + 1 - given : (threads + 1) / 2;
    threads = both_given ? given : std::max(given, left);
  }
  return threads + record.plan->schedule().callers - 1;
}

Message too_many_threads(const Record& record) {
  const std::int64_t cpus = usable_cpus_of(record);
  const std::int64_t threads = busy_threads(record);
  const std::int64_t callers = record.plan->schedule().callers;
  if (threads <= cpus || cpus == 0) return std::nullopt;
  const bool is_default = record.plan->measured.session.threads.value_or(0) == 0 && callers == 1;
  return fmt::format(
      "There are more threads ({}{}) than usable CPUs ({}), so they wait for each other or stray "
      "outside the limit. Try {}--threads {}.",
      threads, is_default ? ", the runtime's default" : "", cpus,
      callers > cpus ? fmt::format("--concurrency {} ", cpus) : "",
      std::max<std::int64_t>(cpus - callers + 1, 1));
}

Message throttled(const Record& record) {
  const Conditions& conditions = record.conditions;
  if (!conditions.throttling || conditions.throttling->periods == 0) return std::nullopt;
  const double quota = conditions.cpu_quota.value_or(1);
  return fmt::format(
      "The container's quota of {:g} CPUs throttled the run {}, for {} over all threads. "
      "Raise the quota, or try {}.",
      quota, count_text(conditions.throttling->periods, "time"),
      time_text(conditions.throttling->ms),
      static_cast<double>(busy_threads(record)) > std::max(quota, 1.0)
          ? fmt::format("--threads {}", std::max(std::floor(quota), 1.0))
          : "a --rate that stays within it");
}

Message busy_machine(const Record& record) {
  const double load = record.conditions.other_load().value_or(0);
  const auto cpus = static_cast<double>(record.conditions.cpus.size());
  const bool crowds = load + static_cast<double>(busy_threads(record)) > cpus;
  // A program that has to share a CPU with the run gets only half of it, however much it wants.
  if (load < (crowds ? 1.0 / 3 : std::max(0.5, cpus / 4))) return std::nullopt;
  return fmt::format(
      "Something else kept {:.1f} of the {} busy, so the latency may be too high. Stop other "
      "programs, or choose idle CPUs with --cpus, and run again.",
      std::min(load, cpus), count_text(record.conditions.cpus.size(), "CPU"));
}

Message sampled_sets(const Record& record) {
  if (record.pass.empty() || record.pass.size() == record.plan->inputs.set_count())
    return std::nullopt;
  const Schedule& schedule = record.plan->schedule();
  const char* limit =
      schedule.iterations == std::ssize(record.pass) ? "--iterations" : "--duration";
  return fmt::format(
      "Only {} of the {} data sets were timed, spread across their range, since a whole pass did "
      "not fit. Raise {} to time them all.",
      record.pass.size(), record.plan->inputs.set_count(),
      schedule.length_is_given || schedule.precision ? limit : "--time-budget");
}

Message precision_not_reached(const Record& record) {
  const auto& wanted = record.plan->schedule().precision;
  if (!wanted || record.failure) return std::nullopt;
  for (const ProcessRecord& process : record.processes) {
    const auto reached = precision_of(process.samples, record.plan->inputs.set_count());
    if (reached && *reached <= *wanted) continue;
    return fmt::format(
        "--precision {:g}% was not reached in {}: {}. Allow more with {}, or quiet the "
        "machine.",
        *wanted * 100, count_text(process.samples.size(), "sample"),
        reached ? fmt::format("p50 is known to {:.2f}%", *reached * 100)
                : "that is too few for an interval",
        record.plan->schedule().iterations == std::ssize(process.samples) ? "--iterations"
                                                                          : "--duration");
  }
  return std::nullopt;
}

}  // namespace

std::int64_t usable_cpus_of(const Record& record) {
  const std::vector<int>& confined = record.plan->measured.runtime.cpus;
  const std::int64_t usable = record.plan->device.usable_cpus;
  return confined.empty() ? usable : std::min<std::int64_t>(usable, std::ssize(confined));
}

bool was_machine_busy(const Record& record) { return busy_machine(record).has_value(); }

std::vector<Warning> warnings_about_trust(const Record& record) {
  auto warnings = run_checks(record, {{"too_many_threads", too_many_threads},
                                      {"throttled", throttled},
                                      {"busy_machine", busy_machine},
                                      {"sampled_sets", sampled_sets},
                                      {"precision_not_reached", precision_not_reached}});
  std::ranges::move(warnings_about_steadiness(record), std::back_inserter(warnings));
  return warnings;
}

}  // namespace ort_runner
