#include "experiment/contest.hpp"

#include <cmath>
#include <numeric>

#include "analysis/run/memory.hpp"
#include "analysis/statistics/quantiles.hpp"
#include "analysis/statistics/ratio.hpp"
#include "analysis/statistics/series.hpp"
#include "experiment/prepare.hpp"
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

std::optional<std::uint64_t> footprint_of(const MemorySnapshots& snapshots) {
  const MemoryFigures memory = attribute_memory(snapshots);
  if (!memory.runtime || !memory.weights_pss || !memory.working_set_peak) return std::nullopt;
  return *memory.runtime + *memory.weights_pss + *memory.working_set_peak;
}

// The median of pooled shapes would be that of whichever one lies in the middle.
std::optional<double> mean_p50_of_sets(const Series& series) {
  if (series.samples_ms.size() < series.sets) return std::nullopt;
  double total = 0;
  for (std::size_t set = 0; set < series.sets; ++set) total += median(series.of_set(set));
  return total / static_cast<double>(series.sets);
}

// Of the record's last process.
std::optional<double> score_of(const Record& record, Objective objective) {
  const ProcessResult& process = record.processes.back();
  const Series series = series_of(record).back();
  const auto summary = summarize(series.samples_ms);
  switch (objective) {
    case Objective::kLatency:
      return record.plan.cycle.empty() ? summary->percentiles.front() : mean_p50_of_sets(series);
    case Objective::kTail: return summary->percentiles.back();
    case Objective::kThroughput: return summary->mean;
    case Objective::kCpuTime: return process.cpu_ms();
    case Objective::kMemory: break;
  }
  return process.footprint_bytes ? std::optional(static_cast<double>(*process.footprint_bytes))
                                 : std::nullopt;
}

}  // namespace

Contest::Contest(const CompareSettings& settings, std::size_t expected_cases,
                 const OutputFolder& folder, Console& console)
    : settings_(settings),
      folder_(folder),
      console_(console),
      judge_(settings),
      planned_slice_s_(
          std::clamp(settings.time_budget_s / kSlicesPerCase / static_cast<double>(expected_cases),
                     kShortestSliceSeconds, kLongestSliceSeconds) *
          (settings.objective == Objective::kTail ? kTailSliceFactor : 1)),
      slice_s_(planned_slice_s_) {}

void Contest::enter(const LabelledCase& entrant) {
  const auto start = Clock::now();
  const Record* baseline = contenders_.empty() ? nullptr : &contenders_.front().record;
  Contender contender{entrant.label, entrant.flags, prepare(entrant.measured, baseline)};
  Record& record = contender.record;
  set_length(record);
  const Console::Subtask quiet(console_);
  const auto check = [&](Worker& worker) {
    contender.standing.outputs = judge_.check(worker, record, baseline);
  };
  measure(record, folder_, console_, {baseline != nullptr || settings_.follows_another, check});
  OutputCheck& outputs = contender.standing.outputs;
  if (!outputs.match && !outputs.skipped) outputs.skipped = "the case did not get that far";
  if (!record.processes.empty()) {
    record.processes.back().footprint_bytes = footprint_of(record.memory);
    // A model that is slow to start gets a slice in proportion, and so do its rivals.
    const double start_ms = std::accumulate(record.warmup_ms.begin(), record.warmup_ms.end(),
                                            record.processes.back().load_ms);
    const double wanted_s = std::min(kWantedSamples * median(record.samples_ms) / 1000,
                                     kWantedSliceFactor * planned_slice_s_);
    slice_s_ = std::max({slice_s_, start_ms / 1000 / 4, wanted_s});
  }
  contenders_.push_back(std::move(contender));
  last_seconds_.push_back(0);
  note_process(contenders_.size() - 1, start);
}

void Contest::run_round(std::span<const std::size_t> chosen) {
  ++round_;
  const Console::Subtask quiet(console_);
  for (const std::size_t place : balanced_order(chosen.size(), round_)) {
    if (interrupted_ || !is_running(chosen[place])) continue;
    const auto start = Clock::now();
    run_again(contenders_[chosen[place]]);
    note_process(chosen[place], start);
  }
}

std::vector<double> Contest::log_ratios(std::size_t contender) const {
  const auto& baseline = contenders_.front().scores;
  std::vector<double> values;
  for (const auto& [round, score] : contenders_[contender].scores) {
    if (baseline.contains(round)) values.push_back(std::log(score / baseline.at(round)));
  }
  return values;
}

double Contest::round_seconds(std::span<const std::size_t> chosen) const {
  double total = 0;
  for (const std::size_t index : chosen) total += is_running(index) ? last_seconds_[index] : 0;
  return total;
}

void Contest::set_length(Record& record) const {
  Schedule& schedule = record.measured.schedule;
  if (schedule.length_is_given) return;
  schedule.iterations = kMostSamplesPerProcess;
  const double fewest =
      std::max(kFewestPacedSamples, static_cast<double>(record.plan.cycle.size()));
  schedule.duration_s = std::max(slice_s_, schedule.rate_hz ? fewest / *schedule.rate_hz : 0);
}

void Contest::run_again(Contender& contender) {
  Record& record = contender.record;
  set_length(record);
  if (settings_.objective != Objective::kMemory) return resample(record, console_);
  Record again{.measured = record.measured,
               .model = record.model,
               .plan = record.plan,
               .fixed_dims = record.fixed_dims};
  measure(again, folder_, console_, {.follows_another = true});
  record.failure = again.failure;
  if (again.failure) return;
  record.warmup_ms.insert(record.warmup_ms.end(), again.warmup_ms.begin(), again.warmup_ms.end());
  record.samples_ms.insert(record.samples_ms.end(), again.samples_ms.begin(),
                           again.samples_ms.end());
  record.delays_ms.insert(record.delays_ms.end(), again.delays_ms.begin(), again.delays_ms.end());
  record.processes.push_back(again.processes.back());
  record.processes.back().footprint_bytes = footprint_of(again.memory);
}

void Contest::note_process(std::size_t index, Clock::time_point start) {
  Contender& contender = contenders_[index];
  if (const auto& failure = contender.record.failure) {
    interrupted_ = interrupted_ || failure->signal != 0;
    return;
  }
  last_seconds_[index] = seconds_since(start);
  seconds_ += last_seconds_[index];
  contender.record.processes.back().round = static_cast<std::int64_t>(round_);
  const auto score = score_of(contender.record, settings_.objective);
  if (score > 0) contender.scores[round_] = *score;
}

}  // namespace ort_runner
