#include "experiment/side_passes.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "experiment/process.hpp"
#include "experiment/trace.hpp"
#include "model/model_file.hpp"
#include "result/output_folder.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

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

LoadResult load_aside(const Record& record, const LoadRequest& request,
                      const WorkerEvents& events) {
  Worker worker(record.measured.schedule.load_timeout_s, events);
  worker.start(record.measured.runtime);
  LoadResult result = worker.load(request, record.model);
  worker.unload();
  return result;
}

// A failure, or a `save_as` that returns false, keeps an earlier file. The runtime names the files
// that go with a model after it, so it is written under its own name in another folder.
bool save_whole(const fs::path& named, const std::function<bool(const fs::path&)>& save_as) {
  const fs::path target = fs::weakly_canonical(fs::absolute(named));
  const ScratchFolder scratch(target.parent_path());
  const fs::path model = scratch.path() / named.filename();
  if (!save_as(model)) return false;
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(scratch.path()), {})) {
    if (file != model) fs::rename(file, target.parent_path() / file.filename());
  }
  fs::rename(model, target);
  return true;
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

std::vector<Placement> read_placement(const Record& record, const WorkerEvents& events) {
  LoadRequest request = load_request(record);
  request.logs_placement = true;
  return load_aside(record, request, {.log = [](std::string_view) {}, .waiting = events.waiting})
      .placement;
}

void save_optimized_model(const Record& record, Console& console) {
  const auto save_as = [&](const fs::path& path) {
    LoadRequest request = load_request(record);
    request.optimized_model_path = path;
    load_aside(record, request, quiet_events(console, "saving", {}));
    return true;
  };
  const fs::path named = record.measured.optimized_model_path.value();
  fs::is_other(named) ? save_as(named) : save_whole(named, save_as);
}

void save_compiled_model(Record& record, Console& console) {
  const WorkerEvents events = quiet_events(console, "compiling", {});
  const auto save_as = [&](const fs::path& path) {
    LoadRequest request = load_request(record);
    KeyValues& config = request.settings.session_config;
    config["ep.context_enable"] = "1";
    config["ep.context_file_path"] = path;
    config.emplace("ep.context_embed_mode", "1");
    load_aside(record, request, events);
    if (!fs::exists(path) || !read_model(path).compiled_for) return false;
    // Some providers write a file that they cannot read.
    request = load_request(record);
    request.model_path = path;
    load_aside(record, request, events);
    return true;
  };
  const std::string& named = record.measured.compiled_model_path.value();
  const std::string& provider = record.measured.session.provider;
  std::string why_not = fmt::format("the provider {} has no compiled form to save", provider);
  if (record.model.compiled_for) why_not = "the model is compiled already";
  try {
    if (!record.model.compiled_for && provider_named(provider).compiles &&
        save_whole(named, save_as)) {
      return;
    }
  } catch (const Error& error) {
    throw run_failed(
        "cannot save the compiled model: {}\nCheck that the disk has room, or keep the context in "
        "a file of its own with --session-config ep.context_embed_mode=0.",
        split(error.what(), '\n').front());
  }
  record.warnings.push_back(
      {"nothing_compiled",
       fmt::format("Nothing was compiled, so '{}' was not written: {}.", named, why_not)});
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
