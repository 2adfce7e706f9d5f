#include "experiment/side_passes.hpp"

#include <unistd.h>

#include "experiment/process.hpp"
#include "report/output_folder.hpp"
#include "report/trace.hpp"

namespace ort_runner {
namespace {

// The profiler keeps a million events, and drops the rest.
constexpr std::int64_t kMostProfiledRuns = 100;
constexpr std::int64_t kMostProfiledEvents = 200'000;

constexpr std::int64_t kFewestShapeRounds = 3;
constexpr std::int64_t kMostShapeRounds = 100;

double fraction_done(const Schedule& schedule, std::int64_t done, double seconds) {
  const auto iterations = static_cast<double>(schedule.iterations.value_or(kMaxIterations));
  return std::max(static_cast<double>(done) / iterations,
                  schedule.duration_s ? seconds / *schedule.duration_s : 0);
}

Schedule profile_schedule(const Record& record) {
  std::int64_t nodes = 1;
  for (const Placement& part : record.load.value_or(LoadResult()).placement) nodes += part.nodes;
  const std::int64_t most =
      std::clamp<std::int64_t>(kMostProfiledEvents / nodes, 1, kMostProfiledRuns);
  return {.warmup = std::min(record.measured.schedule.warmup, most),
          .iterations = std::min<std::int64_t>(std::ssize(record.samples_ms), most)};
}

}  // namespace

WorkerEvents quiet_events(Console& console, std::string_view activity, const Schedule& schedule) {
  return {.log = [](std::string_view) {},
          .waiting = [&console](std::string_view step,
                                double seconds) { console.waiting(step, seconds); },
          .timed =
              [&console, activity, schedule](std::int64_t done, double seconds) {
                console.advance(activity, fraction_done(schedule, done, seconds), seconds);
              }};
}

std::vector<double> run_aside(Worker& worker, const Record& record, std::int64_t iterations,
                              std::int64_t callers, std::int64_t turn_length) {
  const Schedule schedule{.warmup = 0,
                          .iterations = iterations,
                          .iteration_timeout_s = record.measured.schedule.iteration_timeout_s,
                          .callers = callers};
  std::vector<double> times;
  worker.time({schedule, turn_length}, {times, times, times});
  return times;
}

void time_shape_changes(Worker& worker, Record& record) {
  const std::int64_t round = 2 * std::ssize(record.plan.cycle);
  const std::int64_t rounds = std::clamp<std::int64_t>(std::ssize(record.samples_ms) / round,
                                                       kFewestShapeRounds, kMostShapeRounds);
  // The first round follows the memory readings, which leave the heap and the caches cold.
  const std::vector<double> times = run_aside(worker, record, (rounds + 1) * round, 1, 2);
  record.shape_change_ms.assign(times.begin() + static_cast<std::ptrdiff_t>(round), times.end());
}

void save_inputs(const Record& record, Console& console) {
  Worker worker(record.measured.schedule.load_timeout_s, quiet_events(console, "saving", {}));
  worker.make_inputs(record.plan);
  worker.save_inputs(*record.measured.save_inputs);
}

void save_optimized_model(const Record& record, Console& console) {
  namespace fs = std::filesystem;
  const auto save_as = [&](const fs::path& path) {
    Worker worker(record.measured.schedule.load_timeout_s, quiet_events(console, "saving", {}));
    worker.start(record.measured.runtime);
    LoadRequest request = load_request(record);
    request.optimized_model_path = path;
    worker.load(request, record.model);
    worker.unload();
  };
  const fs::path named = record.measured.optimized_model_path.value();
  if (fs::is_other(named)) return save_as(named);
  // So that a failure keeps an earlier file. The extension chooses the format.
  const fs::path target = fs::weakly_canonical(named);
  const fs::path partial =
      target.parent_path() / fmt::format("partial-{}{}", ::getpid(), named.extension().string());
  try {
    save_as(partial);
    fs::rename(partial, target);
  } catch (...) {
    std::error_code absent;
    fs::remove(partial, absent);
    throw;
  }
}

void take_profile(Record& record, const std::filesystem::path& folder, Console& console) {
  const Schedule schedule = profile_schedule(record);
  const std::int64_t runs = schedule.warmup + *schedule.iterations;
  Worker worker(record.measured.schedule.load_timeout_s,
                quiet_events(console, "profiling", {.iterations = runs}));
  worker.start(record.measured.runtime);
  // Only the first data set, so that a node's time belongs to the shapes beside it.
  worker.make_inputs({.inputs = record.plan.inputs});
  LoadRequest request = load_request(record);
  // The runtime adds a time to the name, but only to the second in older versions.
  request.profile_prefix =
      folder / fmt::format("{}-{}", report_stem(record.measured.model, record.started), ::getpid());
  worker.load(request, record.model);
  const auto samples = [&] {
    const std::vector<double> times = run_aside(worker, record, runs);
    return std::vector(times.begin() + static_cast<std::ptrdiff_t>(schedule.warmup), times.end());
  };
  const std::vector<double> profiled_ms = samples();
  const std::string path = worker.end_profile();
  // In the same session, since another process would differ by more than the profiler costs.
  const std::vector<double> unprofiled_ms = samples();
  worker.unload();

  Trace trace = read_trace(path);
  record.profile_path = path;
  record.profile = summarize_trace(std::move(trace), static_cast<std::size_t>(schedule.warmup));
  record.profile->profiled_ms = profiled_ms;
  record.profile->unprofiled_ms = unprofiled_ms;
}

}  // namespace ort_runner
