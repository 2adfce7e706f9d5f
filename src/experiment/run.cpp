#include "experiment/run.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "experiment/search.hpp"
#include "report/trace.hpp"
#include "system/interrupts.hpp"
#include "worker/worker.hpp"

namespace ort_runner {
namespace {

// The profiler keeps a million events, and drops the rest.
constexpr std::int64_t kMostProfiledRuns = 100;
constexpr std::int64_t kMostProfiledEvents = 200'000;

constexpr std::size_t kLogLinesKept = 50;
constexpr std::size_t kLogLinesShownByDefault = 20;

double fraction_done(const Schedule& schedule, std::int64_t done, double seconds) {
  const auto iterations = static_cast<double>(schedule.iterations.value_or(kMaxIterations));
  return std::max(static_cast<double>(done) / iterations,
                  schedule.duration_s ? seconds / *schedule.duration_s : 0);
}

class Run {
 public:
  Run(Record& record, Console& console, const std::function<void(Worker&)>& afterwards)
      : record_(record), case_(record.measured), console_(console), afterwards_(afterwards) {}

  void measure() {
    Worker worker(case_.schedule.load_timeout_s, measuring_events());
    record_.runtime = worker.start(case_.runtime);
    record_.runtime_setup_ms = worker.prime(case_.session);
    record_.memory.runtime = worker.read_memory();

    phase_ = "inputs";
    const auto hashes = worker.make_inputs(record_.plan);
    for (std::size_t i = 0; i < hashes.size(); ++i) record_.plan.inputs[i].content_hash = hashes[i];
    record_.memory.inputs = worker.read_memory();

    phase_ = "load";
    record_.load = worker.load(load_request(record_), record_.model);
    record_.memory.loaded = worker.read_memory();

    phase_ = "measure";
    const double cpu_ms = worker.time(case_.schedule, record_.warmup_ms, record_.samples_ms);
    record_.processes = {
        {record_.load->load_ms, record_.warmup_ms.size(), record_.samples_ms.size(), cpu_ms}};

    phase_ = "memory";
    record_.output_shapes = worker.output_shapes();
    record_.memory.timed = worker.read_memory();
    // The timed runs' own peak includes freed heap that piled up, at times several times what one
    // inference needs. This run is also never the first, and the memory pattern allocates in the
    // second.
    run_unrecorded(worker, schedule_of(0, 1));
    record_.memory.ran = worker.read_memory();

    phase_ = "outputs";
    record_.output_faults = worker.inspect_outputs(case_.save_outputs);
    if (afterwards_) afterwards_(worker);
    worker.unload();
  }

  // A model that simply works is loaded once. Otherwise the measurement starts over, in a fresh
  // process, with the inputs that a search has found.
  void measure_or_search() {
    try {
      measure();
      return;
    } catch (const Error& error) {
      if (!may_blame_inputs(error) || !search_inputs(record_, error.what(), console_)) throw;
    }
    record_.load.reset();
    record_.memory = {};
    record_.runtime_log.clear();
    measure();
  }

  void save_inputs() {
    Worker worker(case_.schedule.load_timeout_s, side_pass_events("saving", case_.schedule));
    worker.make_inputs(record_.plan);
    worker.save_inputs(*case_.save_inputs);
  }

  // Saving takes time and memory, so it has a process of its own, as profiling does.
  void save_optimized_model() {
    phase_ = "optimize";
    Worker worker(case_.schedule.load_timeout_s, side_pass_events("saving", case_.schedule));
    worker.start(case_.runtime);
    LoadRequest request = load_request(record_);
    request.optimized_model_path = case_.optimized_model_path;
    worker.load(request, record_.model);
    worker.unload();
  }

  void profile(const std::filesystem::path& folder) {
    phase_ = "profile";
    const Schedule schedule = profile_schedule();
    Worker worker(case_.schedule.load_timeout_s, side_pass_events("profiling", schedule));
    worker.start(case_.runtime);
    worker.make_inputs(record_.plan);
    LoadRequest request = load_request(record_);
    // The runtime adds a time to the name, but only to the second in older versions.
    request.profile_prefix =
        folder / fmt::format("{}-{}", report_stem(case_.model, record_.started), ::getpid());
    worker.load(request, record_.model);
    run_unrecorded(worker, schedule);
    const std::string path = worker.end_profile();
    worker.unload();
    repair_trace(path);
    record_.profile_path = path;
  }

  std::string phase() const {
    const bool warming_up = std::ssize(record_.warmup_ms) < case_.schedule.warmup;
    return phase_ == "measure" && warming_up ? "warmup" : phase_;
  }

 private:
  // After a timeout or a kill for memory, a search would only meet the same again.
  bool may_blame_inputs(const Error& error) const {
    const bool in_first_run =
        phase_ == "measure" && record_.warmup_ms.empty() && record_.samples_ms.empty();
    const bool in_fixed_load = phase_ == "load" && !record_.fixed_dims.empty();
    return (in_first_run || in_fixed_load) &&
           !std::string_view(error.what()).starts_with("timeout") &&
           !contains(error.what(), "SIGKILL");
  }

  Schedule schedule_of(std::int64_t warmup, std::int64_t iterations) const {
    return {.warmup = warmup,
            .iterations = iterations,
            .iteration_timeout_s = case_.schedule.iteration_timeout_s};
  }

  Schedule profile_schedule() const {
    std::int64_t nodes = 1;
    for (const Placement& part : record_.load.value_or(LoadResult()).placement) nodes += part.nodes;
    const std::int64_t most =
        std::clamp<std::int64_t>(kMostProfiledEvents / nodes, 1, kMostProfiledRuns);
    return schedule_of(std::min(case_.schedule.warmup, most),
                       std::min<std::int64_t>(std::ssize(record_.samples_ms), most));
  }

  static void run_unrecorded(Worker& worker, const Schedule& schedule) {
    std::vector<double> discarded;
    worker.time(schedule, discarded, discarded);
  }

  WorkerEvents measuring_events() {
    WorkerEvents events = side_pass_events("measuring", case_.schedule);
    events.log = [this](std::string_view line) { log(line); };
    return events;
  }

  // A side pass would only repeat the log of the measurement.
  WorkerEvents side_pass_events(std::string_view activity, const Schedule& schedule) {
    return {.log = [](std::string_view) {},
            .waiting = [this](std::string_view step,
                              double seconds) { console_.waiting(step, seconds); },
            .timed =
                [this, activity, schedule](std::int64_t done, double seconds) {
                  console_.advance(activity, fraction_done(schedule, done, seconds), seconds);
                }};
  }

  void log(std::string_view line) {
    if (line.empty()) return;
    std::vector<std::string>& kept = record_.runtime_log;
    if (kept.size() == kLogLinesKept) kept.erase(kept.begin());
    kept.emplace_back(line);
    if (case_.runtime.log_severity || ++log_lines_ <= kLogLinesShownByDefault) {
      console_.message("runtime", line);
    } else if (log_lines_ == kLogLinesShownByDefault + 1) {
      console_.message("runtime", "more messages follow; --log-severity warning shows them all");
    }
  }

  Record& record_;
  const Case& case_;
  Console& console_;
  const std::function<void(Worker&)>& afterwards_;
  std::string phase_ = "runtime";
  std::size_t log_lines_ = 0;
};

}  // namespace

LoadRequest load_request(const Record& record) {
  return {.model_path = record.model.file.path,
          .format = record.model.format,
          .settings = record.measured.session,
          .fixed_dims = record.fixed_dims};
}

Failure failure_of(const std::exception& exception, std::string phase) {
  Failure failure{std::move(phase), exception.what()};
  if (const auto* error = dynamic_cast<const Error*>(&exception)) failure.kind = error->kind();
  if (const auto* interrupt = dynamic_cast<const Interrupted*>(&exception)) {
    failure.signal = interrupt->signal();
  }
  return failure;
}

void measure(Record& record, const OutputFolder& folder, Console& console,
             const std::function<void(Worker&)>& afterwards) {
  Run run(record, console, afterwards);
  try {
    run.measure_or_search();
    if (record.measured.optimized_model_path) run.save_optimized_model();
    if (record.measured.profile) run.profile(folder.traces());
  } catch (const std::exception& error) {
    record.failure = failure_of(error, run.phase());
  }
  // Also after a failure, when they are what it takes to reproduce it.
  if (record.measured.save_inputs && (!record.failure || record.failure->signal == 0)) {
    try {
      run.save_inputs();
    } catch (const std::exception& error) {
      const Failure failure = failure_of(error, "inputs");
      if (!record.failure || failure.signal != 0) record.failure = failure;
    }
  }
  console.clear();

  // Hashing reads every byte, so doing it first would warm the cache for the timed load.
  record.model.file.content_hash = hash_file(record.model.file.path);
  for (ModelFile& data : record.model.external_data) data.content_hash = hash_file(data.path);
}

}  // namespace ort_runner
