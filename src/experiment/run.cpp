#include "experiment/run.hpp"

#include "analysis/run/profile.hpp"
#include "core/clock.hpp"
#include "core/text.hpp"
#include "experiment/process.hpp"
#include "experiment/search.hpp"
#include "experiment/side_passes.hpp"
#include "inputs/sizes/planned_work.hpp"
#include "model/model_file.hpp"
#include "platform/machine/cpu_load.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kLogLinesKept = 50;
constexpr std::size_t kLogLinesShownByDefault = 20;

class Run {
 public:
  Run(Record& record, Console& console, const MeasureOptions& options)
      : record_(record), case_(record.measured), console_(console), options_(options) {}

  void carry_out(const OutputFolder& folder) {
    if (options_.follows_another) cool_down(case_.schedule, measuring_events());
    measure_or_search();
    Conditions& conditions = record_.conditions;
    if (!conditions.other_load()) conditions.load_afterwards = present_load(conditions.cpus);
    phase_ = "load";
    if (lacks_placement(record_)) {
      record_.load->placement = read_placement(record_, measuring_events());
    }
    phase_ = "optimize";
    if (case_.optimized_model_path) save_optimized_model(record_, console_);
    phase_ = "compile";
    if (case_.compiled_model_path) save_compiled_model(record_, console_);
    phase_ = "profile";
    if (case_.profile) take_profile(record_, folder.traces(), console_);
    const Graph graph = read_graph(record_.model.file.path);
    record_.work = planned_work(graph, record_.plan);
    if (record_.profile) mark_inserted(*record_.profile, graph);
  }

  std::string phase() const {
    const bool warming_up = std::ssize(record_.warmup_ms) < warmup_count(record_);
    return phase_ == "measure" && warming_up ? "warmup" : phase_;
  }

 private:
  void measure() {
    TimedProcess process(record_, measuring_events(), phase_);
    process.run();
    Worker& worker = process.worker();
    const Console::Subtask without_progress(console_);

    phase_ = "memory";
    record_.output_shapes = worker.output_shapes();
    record_.memory.timed = worker.read_memory();
    // The timed runs' own peak includes freed heap that piled up, at times several times what one
    // inference needs. This run is also never the first, and the memory pattern allocates in the
    // second.
    const std::int64_t callers = case_.schedule.callers;
    run_aside(worker, record_, callers * static_cast<std::int64_t>(record_.plan.set_count()),
              callers);
    record_.memory.ran = worker.read_memory();
    record_.arena_ran = worker.read_arena();

    phase_ = "outputs";
    if (!record_.plan.cycle.empty()) time_shape_changes(worker, record_);
    record_.output_faults = worker.inspect_outputs(case_.save_outputs);
    if (options_.afterwards) options_.afterwards(worker);
    worker.unload();
  }

  // A model that simply works is loaded once. Otherwise the measurement starts over, in a fresh
  // process, with the inputs that a search has found. Each shape of a cycle may need its own.
  void measure_or_search() {
    for (std::size_t searched = 0;;) {
      try {
        return measure();
      } catch (const Error& error) {
        const std::size_t set = record_.warmup_ms.size() + record_.samples_ms.size();
        if (case_.io_binding && set >= record_.plan.set_count() &&
            error.cause() == Cause::kInputsRejected) {
          throw run_failed(
              "{}\nIt ran once, so an output's shape may change from call to call. Leave out "
              "--io-binding.",
              split(error.what(), '\n').front());
        }
        if (set < searched || !may_blame_inputs(error, set) ||
            !search_inputs(record_, set, error.what(), console_)) {
          throw;
        }
        searched = set + 1;
      }
      record_.load.reset();
      record_.memory = {};
      record_.runtime_log.clear();
      record_.warmup_ms.clear();
      record_.samples_ms.clear();
      record_.delays_ms.clear();
    }
  }

  // After a timeout or a kill for memory, a search would only meet the same again.
  bool may_blame_inputs(const Error& error, std::size_t inferences_before) const {
    const bool in_first_run = phase_ == "measure" && inferences_before < record_.plan.shape_count();
    const bool in_fixed_load = phase_ == "load" && !record_.fixed_dims.empty();
    return (in_first_run || in_fixed_load) && error.cause() != Cause::kTimeout &&
           error.cause() != Cause::kOutOfMemory;
  }

  WorkerEvents measuring_events() {
    WorkerEvents events = quiet_events(console_, "measuring", case_.schedule);
    events.log = [this](std::string_view line) { log(line); };
    return events;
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
  const MeasureOptions& options_;
  std::string phase_ = "runtime";
  std::size_t log_lines_ = 0;
};

}  // namespace

void measure(Record& record, const OutputFolder& folder, Console& console,
             const MeasureOptions& options) {
  Run run(record, console, options);
  try {
    run.carry_out(folder);
  } catch (const std::exception& error) {
    record.failure = failure_of(error, run.phase());
  }
  // Also after a failure, when they are what it takes to reproduce it.
  if (record.measured.save_inputs && (!record.failure || record.failure->signal == 0)) {
    try {
      save_inputs(record, console);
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

void resample(Record& record, Console& console) {
  const Console::Subtask without_progress(console);
  const WorkerEvents events = quiet_events(console, "measuring", record.measured.schedule);
  std::string phase = "runtime";
  try {
    cool_down(record.measured.schedule, events);
    TimedProcess process(record, events, phase);
    process.run();
    process.worker().unload();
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
