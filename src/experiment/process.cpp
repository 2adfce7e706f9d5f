#include "experiment/process.hpp"

#include "analysis/statistics/series.hpp"
#include "analysis/warnings/device_warnings.hpp"
#include "core/clock.hpp"
#include "experiment/side_passes.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/condition_watch.hpp"

namespace ort_runner {
namespace {

// Any shorter, and a tight interval only shows that nothing has had the time to happen.
constexpr double kShortestPreciseSeconds = 0.5;

WorkerEvents with_tick(WorkerEvents events, const std::function<void()>& on_tick) {
  events.timed = [&on_tick, timed = events.timed](std::int64_t done, double seconds) {
    if (on_tick) on_tick();
    timed(done, seconds);
  };
  return events;
}

// Accelerators log at their session's level in every inference. The CPU does so only when a
// tensor's size changes while the inputs' shapes stay the same.
bool may_log_while_timed(const Record& record) {
  const Case& measured = record.measured;
  return measured.session.provider == "cpu" && measured.inputs.archives.empty() &&
         record.plan.dependences.empty();
}

}  // namespace

TimedProcess::TimedProcess(Record& record, WorkerEvents events, std::string& phase)
    : record_(record),
      phase_(phase),
      events_(events),
      worker_(record.measured.schedule.load_timeout_s, with_tick(std::move(events), on_tick_)) {}

void TimedProcess::run() {
  const bool is_first = record_.processes.empty();
  phase_ = "runtime";
  const RuntimeInfo runtime = worker_.start(record_.measured.runtime);
  if (is_first) record_.runtime = runtime;
  const double setup_ms = worker_.prime(record_.measured.session);
  if (is_first) {
    record_.runtime_setup_ms = setup_ms;
    record_.memory.runtime = worker_.read_memory();
  }

  phase_ = "inputs";
  const auto hashes = worker_.make_inputs(record_.plan);
  for (std::size_t i = 0; i < hashes.size(); ++i) record_.plan.inputs[i].content_hash = hashes[i];
  if (is_first) record_.memory.inputs = worker_.read_memory();

  phase_ = "load";
  LoadRequest request = load_request(record_);
  request.logs_placement = may_log_while_timed(record_);
  const LoadResult load = worker_.load(request, record_.model);
  if (is_first) {
    record_.load = load;
    if (const auto& how = load.provider.emulation; how && !record_.device.emulation) {
      record_.device.emulation = how;
      record_.warnings.push_back(emulation_warning(*how));
    }
    record_.arena_loaded = worker_.read_arena();
    record_.memory.loaded = worker_.read_memory();
    // Now, since no sample may be taken on an accelerator that has no node.
    if (lacks_placement(record_) && request.settings.provider != "cpu") {
      record_.load->placement = read_placement(record_, events_);
    }
  }

  phase_ = "measure";
  const std::size_t warmup_before = record_.warmup_ms.size();
  const std::size_t samples_before = record_.samples_ms.size();
  const Usage usage = time().measured;
  record_.processes.push_back({load.load_ms, record_.warmup_ms.size() - warmup_before,
                               record_.samples_ms.size() - samples_before, usage, runtime.load_ms,
                               setup_ms});
}

BatchCost TimedProcess::time() {
  TimingRequest request{record_.measured.schedule};
  request.schedule.warmup = warmup_count(record_);
  request.fewest = static_cast<std::int64_t>(record_.plan.shape_count());
  if (const auto precision = request.schedule.precision) {
    request.is_enough = [&, precision](std::span<const double> samples, double seconds) {
      const auto warmup =
          std::span(record_.warmup_ms).last(static_cast<std::size_t>(request.schedule.warmup));
      const auto reached = precision_of({warmup, samples, seconds, record_.plan.set_count()});
      return seconds >= kShortestPreciseSeconds && reached && *reached <= *precision;
    };
  }
  ConditionWatch watch(record_.conditions, "/", !record_.device.android_properties.empty());
  on_tick_ = [&] { watch.look(); };
  const BatchCost cost =
      worker_.time(request, {record_.warmup_ms, record_.samples_ms, record_.delays_ms});
  on_tick_ = nullptr;
  watch.finish(cost.warmup_cpu_seconds + cost.measured.cpu_seconds);
  return cost;
}

LoadRequest load_request(const Record& record) {
  return {.model_path = record.model.file.path,
          .format = record.model.format,
          .settings = record.measured.session,
          .fixed_dims = record.fixed_dims,
          .io_binding = record.measured.io_binding,
          .allow_emulation = record.measured.allow_emulation};
}

bool lacks_placement(const Record& record) {
  return record.load && record.load->placement.empty() && record.measured.runtime.engine != "tract";
}

std::int64_t warmup_count(const Record& record) {
  const Schedule& schedule = record.measured.schedule;
  const auto shapes = static_cast<std::int64_t>(record.plan.shape_count());
  return std::min(schedule.warmup * schedule.callers * shapes, kMaxIterations);
}

Failure failure_of(const std::exception& exception, std::string phase) {
  Failure failure{std::move(phase), exception.what()};
  if (const auto* error = dynamic_cast<const Error*>(&exception)) failure.cause = error->cause();
  if (const auto* interrupt = dynamic_cast<const Interrupted*>(&exception)) {
    failure.signal = interrupt->signal();
  }
  return failure;
}

void cool_down(const Schedule& schedule, const WorkerEvents& events) {
  for (const auto start = Clock::now(); seconds_since(start) < schedule.cooldown_s;) {
    events.waiting("cooling down", seconds_since(start));
    wait_for_input({}, std::min(schedule.cooldown_s - seconds_since(start), 1.0));
  }
}

}  // namespace ort_runner
