#include "analysis/comparing/busy_runs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "spec/engines.hpp"

namespace ort_runner {
namespace {

// Load on a shared core or cache lengthens even one thread's CPU time.
constexpr double kMostLoadFactor = 2;
// Each of several threads also spins for as long as another has lost its CPU.
constexpr double kMostLoadFactorPerThread = 8;

double computing_threads(const Run& run) {
  const Case& asked = run.config.asked;
  const std::int64_t given = asked.session.threads.value_or(0);
  std::int64_t threads =
      run.config.effective.session_threads.value_or(given > 0 ? given : run.conditions.usable_cpus);
  if (!engine_named(asked.runtime.engine).has_threads) threads = 1;
  return static_cast<double>(std::max<std::int64_t>(threads, 1) + asked.schedule.callers - 1);
}

// A wait costs no CPU time, and shows in p50 if half of the calls have one. CPU time is also only
// known for all data sets together, where a slowdown on one of them would hide.
bool is_all_cpu_time(const Run& run) {
  const auto& waits = run.conditions.per_inference.voluntary_context_switches;
  const auto has_cpu_time = [](const ProcessResult& one) { return one.cpu_ms.value_or(0) > 0; };
  return run.config.asked.session.provider == "cpu" && run.input_plan.data_sets < 2 &&
         waits.value_or(1) < 0.5 && std::ranges::all_of(run.processes, has_cpu_time);
}

}  // namespace

bool was_busy(const Run& run) { return run.outcome.is_warned_of("busy_machine"); }

bool has_several_threads(const Run& run) {
  return run.config.asked.session.provider == "cpu" && computing_threads(run) > 1;
}

double most_load_factor(const Run& run) {
  if (!was_busy(run)) return 1;
  return has_several_threads(run) ? kMostLoadFactorPerThread * computing_threads(run)
                                  : kMostLoadFactor;
}

std::optional<double> least_quiet_ms(const Run& run) {
  const auto& cpu_ms = run.conditions.per_inference.cpu_ms;
  if (!was_busy(run) || !cpu_ms || !is_all_cpu_time(run)) return std::nullopt;
  return *cpu_ms / most_load_factor(run);
}

bool does_cpu_time_tell(const Run& baseline, const Run& rival, Rounds rounds) {
  return std::ranges::all_of(std::array{&baseline, &rival}, [&](const Run* run) {
    if (rounds == Rounds::kInterleaved) return is_all_cpu_time(*run) && !has_several_threads(*run);
    return was_busy(*run) ? is_all_cpu_time(*run) : run->input_plan.data_sets < 2;
  });
}

Scores scores_under_load(const Run& run) {
  Scores scores;
  for (const ProcessResult& process : run.processes) {
    const double ms = was_busy(run) ? process.cpu_ms.value() : process.p50_ms;
    if (ms > 0) scores[std::ssize(scores)] = {{{0, ms}}, process.sample_count, std::log(ms)};
  }
  return scores;
}

Ratio allowing_for_load(Ratio ratio, const Run& baseline, const Run& rival) {
  const auto threads_counted = [](const Run& run) {
    return was_busy(run) ? computing_threads(run) : 1;
  };
  ratio.value *= threads_counted(baseline) / threads_counted(rival);
  if (ratio.interval) {
    ratio.interval->low /= most_load_factor(rival);
    ratio.interval->high *= most_load_factor(baseline);
  }
  return ratio;
}

}  // namespace ort_runner
