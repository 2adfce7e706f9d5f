#include "experiment/contest.hpp"

#include "analysis/judge/verdict.hpp"
#include "analysis/run/run_result.hpp"
#include "analysis/run/timing_results.hpp"
#include "analysis/statistics/ratio.hpp"
#include "analysis/statistics/series.hpp"
#include "experiment/prepare.hpp"
#include "experiment/process.hpp"
#include "experiment/run.hpp"

namespace ort_runner {
namespace {

// Processes differ more than samples do, so many short ones beat a few long ones. A slice much
// shorter than a process's start-up would only waste the budget.
constexpr double kSlicesPerCase = 200;
constexpr double kShortestSliceSeconds = 0.02;
constexpr double kLongestSliceSeconds = 0.25;
constexpr double kTailSliceFactor = 4;
constexpr double kFewestPacedSamples = 3;
// With these, the fewest rounds that a comparison stops after pool enough for a p99.
constexpr double kWantedSamples = 20;
constexpr double kWantedSliceFactor = 4;
constexpr std::int64_t kMostSamplesPerProcess = 2000;
// Where CPU time is counted in steps, a process that is judged by it runs for this many.
constexpr double kWantedCpuSteps = 20;
constexpr std::int64_t kMostSamplesForCpuSteps = 200000;
// Whole passes over the data sets are timed if this many rounds of them fit in the budget.
constexpr double kRoundsOfPasses = 4;

}  // namespace

ComparedCase Contender::result() const {
  return {.label = label, .flags = flags, .outputs = outputs, .run = run_of(record)};
}

Contest::Contest(const CompareSettings& settings, std::size_t expected_cases, const Lab& lab)
    : settings_(settings),
      lab_(lab),
      judge_(settings, lab, expected_cases),
      planned_slice_s_(
          std::clamp(settings.time_budget_s / kSlicesPerCase / static_cast<double>(expected_cases),
                     kShortestSliceSeconds, kLongestSliceSeconds) *
          (settings.objective == Objective::kTail ? kTailSliceFactor : 1)),
      slice_s_(planned_slice_s_),
      pass_s_(settings.time_budget_s / kRoundsOfPasses / static_cast<double>(expected_cases)) {}

void Contest::enter(const LabelledCase& entrant, std::span<const ModelInfo> twins) {
  const double start = lab_.seconds();
  const Record* baseline = contenders_.empty() ? nullptr : &contenders_.front().record;
  const Plan* theirs = baseline != nullptr ? baseline->plan.get() : nullptr;
  std::optional<Plan> plan;
  try {
    plan = prepare(entrant.measured, theirs, twins);
  } catch (const std::exception& error) {
    // Planning reads the files again, and may find one changed.
    const Failure failure = failure_of(error, Phase::kInputs);
    if (contenders_.empty() || failure.error.cause() != Cause::kFileChanged) throw;
    interrupt_ = contenders_.front().record.failure = failure;
    return;
  }
  Contender contender{entrant.label, entrant.flags, start_record(std::move(plan).value()),
                      not_checked("the case did not get that far")};
  Record& record = contender.record;
  if (baseline != nullptr && baseline->plan->inputs.set_count() == record.plan->inputs.set_count())
    record.pass = baseline->pass;
  set_length(record);
  const Console::Subtask quiet(lab_.console);
  measure(record, lab_,
          {.follows_another = baseline != nullptr || settings_.follows_another,
           .judges_memory = settings_.objective == Objective::kMemory,
           .has_size_gate = settings_.fail_if_larger.has_value(),
           .fewest_cpu_s = fewest_cpu_s(record),
           .first_pass_s =
               record.plan->schedule().length_is_given ? std::nullopt : std::optional(pass_s_),
           .warms_every_shape = true,
           .afterwards = [&](Worker& worker) {
             contender.outputs = judge_.check(worker, *record.plan, theirs);
           }});
  for (const ProcessRecord& first : record.finished()) {
    // A model that is slow to start gets a slice in proportion, and so do its rivals.
    double start_ms = first.load.value().load_ms;
    for (const Sample& sample : first.warmup) start_ms += sample.ms;
    const double wanted_s = std::min(kWantedSamples * median(times_of(first.samples)) / 1000,
                                     kWantedSliceFactor * planned_slice_s_);
    slice_s_ = std::max({slice_s_, start_ms / 1000 / 4, wanted_s});
  }
  note_process(contenders_.emplace_back(std::move(contender)), start);
}

void Contest::run_round(std::span<const std::size_t> chosen) {
  ++round_;
  const Console::Subtask quiet(lab_.console);
  for (const std::size_t place : balanced_order(chosen.size(), round_)) {
    if (interrupt_ || !is_running(chosen[place])) continue;
    const double start = lab_.seconds();
    Record& record = contenders_[chosen[place]].record;
    set_length(record);
    record.add(timed_process(record, lab_,
                             {.follows_another = true,
                              .judges_memory = settings_.objective == Objective::kMemory,
                              .has_size_gate = settings_.fail_if_larger.has_value(),
                              .fewest_cpu_s = fewest_cpu_s(record),
                              .warms_every_shape = true}));
    note_process(contenders_[chosen[place]], start);
  }
}

std::vector<double> Contest::log_ratios(std::size_t contender) const {
  return paired_logs(contenders_.front().scores, contenders_[contender].scores);
}

double Contest::round_seconds(std::span<const std::size_t> chosen) const {
  double total = 0;
  for (const std::size_t index : chosen)
    total += is_running(index) ? contenders_[index].last_seconds : 0;
  return total;
}

void Contest::set_length(Record& record) const {
  Schedule schedule = record.plan->schedule();
  if (schedule.length_is_given) return;
  schedule.iterations = kMostSamplesPerProcess;
  const double fewest =
      std::max(kFewestPacedSamples, static_cast<double>(record.plan->inputs.cycle.size()));
  schedule.duration_s = std::max(slice_s_, schedule.rate_hz ? fewest / *schedule.rate_hz : 0);
  if (const double step = record.plan->device.cpu_time_step_s;
      step > 0 && settings_.objective == Objective::kCpuTime) {
    schedule.iterations = kMostSamplesForCpuSteps;
    schedule.duration_s = std::max(*schedule.duration_s, kWantedCpuSteps * step);
  }
  if (schedule.duration_s != record.plan->schedule().duration_s)
    record.replan([&](Plan& plan) { plan.measured.schedule = schedule; });
}

// On a busy machine, a process gets only a part of its time on a CPU.
double Contest::fewest_cpu_s(const Record& record) const {
  const bool may_go_on =
      settings_.objective == Objective::kCpuTime && !record.plan->schedule().length_is_given;
  return may_go_on ? fewest_cpu_seconds(record.plan->device) : 0;
}

void Contest::note_process(Contender& contender, double start) {
  Record& record = contender.record;
  lab_.apply_load(record.conditions);
  ProcessRecord& process = record.processes.back();
  process.round = static_cast<std::int64_t>(round_);
  if (record.is_interrupted()) interrupt_ = record.failure;
  if (record.failure) return;
  if (settings_.objective == Objective::kCpuTime) {
    if (const auto cpu = cpu_ms_of(process.usage.value(), 1, record.plan->device); !cpu) {
      record.failure =
          failure_of(run_failed("its CPU time cannot be judged: {} with --duration.", cpu.reason),
                     Phase::kMeasure);
      return;
    }
  }
  // Checking thousands of data sets or calls in a case's first process must not cost it its rounds.
  const bool has_long_check = !record.pass.empty() || record.plan->traits().carries_state;
  contender.last_seconds = (has_long_check ? process.timed_at_s : lab_.seconds()) - start;
  seconds_ += contender.last_seconds;
  if (auto score = score_of(process, settings_.objective))
    contender.scores[process.round] = std::move(*score);
}

}  // namespace ort_runner
