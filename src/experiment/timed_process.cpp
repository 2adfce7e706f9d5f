#include "experiment/timed_process.hpp"

#include <numeric>

#include "analysis/statistics/series.hpp"
#include "experiment/accuracy/answer_pass.hpp"
#include "experiment/memory/memory_pass.hpp"
#include "experiment/outputs/output_pass.hpp"
#include "experiment/pass_order.hpp"
#include "experiment/side_passes.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/condition_watch.hpp"
#include "platform/machine/process_memory.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kLogLinesKept = 50;
constexpr std::size_t kLogLinesShownByDefault = 20;
// Any shorter, and a tight interval only shows that nothing has had the time to happen.
constexpr double kShortestPreciseSeconds = 0.5;
constexpr std::int64_t kFewestShapeRounds = 3;
constexpr std::int64_t kMostShapeRounds = 100;

class TimedProcess {
 public:
  TimedProcess(Record& record, const Lab& lab, const ProcessOptions& options)
      : record_(record), plan_(record.plan), case_(plan_->measured), lab_(lab), options_(options) {}

  ProcessRecord run() {
    try {
      if (options_.follows_another) cool_down();
      // In an arena, the C library's setting changes no sample.
      set_children_to_free_at_once(reads_memory() && runs_in_an_arena(case_));
      Process& process = process_.emplace(lab_, case_.schedule, events());
      set_children_to_free_at_once(false);
      measure(process);
    } catch (const std::exception& error) {
      if (!process_) return {.failure = failure_of(error, Phase::kRuntime)};
      const bool is_warming_up = process_->phase == Phase::kMeasure &&
                                 std::ssize(process_->record.warmup) < warmup_count();
      process_->record.failure =
          failure_of(error, is_warming_up ? Phase::kWarmup : process_->phase);
    }
    return std::move(process_.value().record);
  }

 private:
  bool gates_memory() const { return options_.has_size_gate || has_memory_gate(case_, lab_); }

  bool reads_memory() const {
    return options_.reads_memory || options_.judges_memory || gates_memory();
  }

  void measure(Process& process) {
    const bool is_first = record_.processes.empty();
    Workload workload = workload_of(*plan_);
    // Accelerators log at their session's level in every inference. The CPU does so only when a
    // tensor's size changes while the inputs' shapes stay the same.
    const bool is_on_cpu = case_.session.provider == "cpu";
    workload.models.back().logs_placement = is_on_cpu && !plan_->traits().is_wired &&
                                            case_.inputs.archives.empty() &&
                                            plan_->inputs.dependences.empty();
    process.load(
        case_.runtime, workload,
        options_.sample_pass ? options_.sample_pass->stand_ins() : plan_->inputs.all_sets(),
        reads_memory());
    if (is_first) record_.placement = process.record.load.value().placement;
    // Now, since no sample may be taken on an accelerator that has no node.
    if (is_first && !is_on_cpu) complete_placement(record_, lab_);

    time(process);
    const Console::Subtask without_progress(lab_.console);
    if (reads_memory()) read_memory(process, is_first);
    if (is_first) read_outputs(process);
    process.worker->unload();
  }

  void cool_down() const {
    const double pause = case_.schedule.cooldown_s;
    for (const auto start = Clock::now(); seconds_since(start) < pause;) {
      lab_.console.waiting("cooling down", seconds_since(start));
      wait_for_input({}, std::min(pause - seconds_since(start), 1.0));
    }
  }

  // --warmup counts for each shape of a cycle, and for each caller. A stream's cache is filled
  // first.
  std::int64_t warmup_count() const {
    const auto shapes = static_cast<std::int64_t>(plan_->inputs.shape_count());
    const std::int64_t filling = case_.schedule.warmup > 0 ? plan_->wiring.calls_to_fill : 0;
    return std::min(filling + (case_.schedule.warmup * case_.schedule.callers * shapes),
                    kMaxIterations);
  }

  // --iterations counts for each prompt of a list.
  Schedule schedule() const {
    Schedule schedule = case_.schedule;
    if (plan_->traits().times_tokens && schedule.iterations)
      *schedule.iterations *= static_cast<std::int64_t>(plan_->inputs.shape_count());
    return schedule;
  }

  void plan_pass(TimingRequest& request) const {
    const Schedule& schedule = case_.schedule;
    const std::size_t sets = plan_->inputs.set_count();
    request.pass = record_.pass;
    if (sets == 1 || !plan_->inputs.cycle.empty() || !request.pass.empty()) return;
    request.first_pass_s = options_.first_pass_s ? options_.first_pass_s : schedule.duration_s;
    request.pass = spread_order(sets);
    if (schedule.length_is_given)
      request.pass.resize(std::min(sets, static_cast<std::size_t>(schedule.most_calls())));
    if (!request.first_pass_s) std::ranges::sort(request.pass);
    // A stream's data sets are its chunks.
    if (plan_->traits().carries_state) std::iota(request.pass.begin(), request.pass.end(), 0);
  }

  void time(Process& process) {
    process.phase = Phase::kMeasure;
    ProcessRecord& own = process.record;
    TimingRequest request{.schedule = schedule()};
    request.schedule.warmup = warmup_count();
    request.fewest = static_cast<std::int64_t>(plan_->inputs.shape_count());
    request.fewest_cpu_s = options_.fewest_cpu_s;
    plan_pass(request);
    if (options_.warms_every_shape) process.warm_every_shape(*plan_, request);
    if (const auto precision = request.schedule.precision) {
      request.is_enough = [&, precision](double seconds) {
        const auto reached = precision_of(own.samples, plan_->inputs.set_count());
        return seconds >= kShortestPreciseSeconds && reached && *reached <= *precision;
      };
    }
    ConditionWatch& watch =
        watch_.emplace(record_.conditions, "/", !plan_->device.android_properties.empty());
    const BatchCost cost =
        options_.sample_pass ? options_.sample_pass->run(process)
                             : process.worker->time(request, {own.warmup, own.samples, &own.parts});
    watch.finish(cost.warmup_cpu_seconds + cost.measured.cpu_seconds);
    watch_.reset();
    own.usage = cost.measured;
    own.timed_at_s = lab_.seconds();
    record_.pass = request.pass;
    record_.pass.resize(std::min(request.pass.size(), own.samples.size()));
  }

  void read_memory(Process& process, bool is_first) const {
    process.phase = Phase::kMemory;
    ProcessRecord& own = process.record;
    own.output_shapes = process.worker->output_shapes();
    // In an arena, every process has the first one's peak.
    const bool may_differ = is_first || (!runs_in_an_arena(case_) && !options_.sample_pass);
    MemoryPass pass(process, *plan_, lab_,
                    options_.judges_memory || (may_differ && gates_memory()));
    if (options_.sample_pass) pass.forget_peak();
    pass.read_all_calls();
    const bool follows = is_first || (options_.judges_memory && record_.first().memory_course.end !=
                                                                    MemoryCourse::End::kGrowing);
    // A later process only adds its peak, which some systems give only for calls that are watched.
    if (!follows && own.memory.timed && own.memory.timed->peak_was_reset) return;
    // Any further call would move the stream on.
    if (is_first && plan_->traits().carries_state && !options_.sample_pass) inspect(process);
    pass.read_one_call();
    // To look for a leak takes further calls, which a pass over samples makes only for a gate.
    if (follows && (!options_.sample_pass || gates_memory()))
      pass.follow(is_first && gates_memory());
  }

  void inspect(Process& process) const {
    process.record.output_faults = process.worker->inspect_outputs(case_.save_outputs);
    for (std::size_t set = 0; set < plan_->inputs.set_count(); ++set) {
      auto check = process.worker->check_cache(set);
      if (!check) break;
      process.record.checks.push_back(std::move(*check));
    }
  }

  void read_outputs(Process& process) const {
    process.phase = Phase::kOutputs;
    ProcessRecord& own = process.record;
    // Each shape runs twice in a row, and the first of the two pays for the change.
    if (const std::int64_t round = 2 * std::ssize(plan_->inputs.cycle);
        round > 0 && !plan_->traits().changes_shapes) {
      const auto rounds = std::clamp<std::int64_t>(std::ssize(own.samples) / round,
                                                   kFewestShapeRounds, kMostShapeRounds);
      // The first round follows the memory readings, which leave the heap and the caches cold.
      const Samples pairs = process.run_aside((rounds + 1) * round, 1, 2);
      own.shape_changes.assign(pairs.begin() + static_cast<std::ptrdiff_t>(round), pairs.end());
    }
    // A pass over samples has seen every output.
    if (options_.sample_pass) return;
    process.repeat_lone_shapes(*plan_);
    if (!plan_->traits().carries_state) inspect(process);
    if (options_.afterwards) options_.afterwards(*process.worker);
    if (lab_.saves_answers)
      record_.answers = answers_to_given_data(*process.worker, *plan_, own.input_hashes);
    // Last, since it restarts the stream.
    if (case_.save_stream_outputs)
      save_stream_outputs(*process.worker, *plan_, own.warmup.size() + own.samples.size(), lab_);
  }

  WorkerEvents events() {
    WorkerEvents events = lab_.events("measuring", schedule());
    events.timed = [this, show = events.timed](std::int64_t done, double seconds) {
      if (watch_) watch_->look();
      show(done, seconds);
    };
    if (record_.processes.empty()) events.log = [this](std::string_view line) { log(line); };
    return events;
  }

  void log(std::string_view line) {
    if (line.empty()) return;
    Words& kept = process_.value().record.log;
    if (kept.size() == kLogLinesKept) kept.erase(kept.begin());
    kept.emplace_back(line);
    if (case_.runtime.log_severity || ++log_lines_ <= kLogLinesShownByDefault) {
      lab_.console.message("runtime", line);
    } else if (log_lines_ == kLogLinesShownByDefault + 1) {
      lab_.console.message("runtime",
                           "more messages follow; --log-severity warning shows them all");
    }
  }

  Record& record_;
  std::shared_ptr<const Plan> plan_;
  const Case& case_;
  const Lab& lab_;
  const ProcessOptions& options_;
  std::optional<ConditionWatch> watch_;
  std::optional<Process> process_;
  std::size_t log_lines_ = 0;
};

}  // namespace

ProcessRecord timed_process(Record& record, const Lab& lab, const ProcessOptions& options) {
  ProcessRecord process = TimedProcess(record, lab, options).run();
  process.round = std::ssize(record.processes);
  return process;
}

}  // namespace ort_runner
