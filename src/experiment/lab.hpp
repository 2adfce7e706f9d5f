#pragma once

#include <filesystem>

#include "core/clock.hpp"
#include "render/console.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// What a schedule uses of the world. Tests put a scripted worker and its clock here.
struct Lab {
  Console& console;
  std::filesystem::path traces;   // the folder for --profile
  std::filesystem::path scratch;  // the folder for what is too large to keep in memory
  std::function<std::unique_ptr<Worker>(double timeout_s, WorkerEvents)> start_worker =
      start_worker_process;
  std::function<double()> seconds = [start = Clock::now()] { return seconds_since(start); };
  // Scripted times go with a scripted load on the machine, in CPUs.
  std::optional<double> other_load;
  bool holds_memory_to_baseline = false;  // by --fail-if-larger, now or in a later run
  bool holds_time_to_baseline = false;    // the same, by --fail-if-slower
  bool saves_answers = false;             // for a later run to be held to

  void apply_load(Conditions& conditions) const {
    if (!other_load) return;
    conditions.watched_s = 0;
    conditions.load_afterwards = other_load;
  }

  // Progress through that schedule, and no log: only a case's first process shows that.
  WorkerEvents events(std::string_view activity = "", const Schedule& schedule = {}) const {
    const auto iterations = static_cast<double>(schedule.iterations.value_or(kMaxIterations));
    return {
        .waiting = [this](std::string_view step, double spent) { console.waiting(step, spent); },
        .timed =
            [this, activity, iterations, duration = schedule.duration_s](std::int64_t done,
                                                                         double spent) {
              console.advance(activity,
                              std::max(static_cast<double>(done) / iterations,
                                       duration ? spent / *duration : 0),
                              spent);
            }};
  }
};

}  // namespace ort_runner
