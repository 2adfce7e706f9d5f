#include "analysis/history/figures.hpp"

#include <fmt/format.h>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/statistics/quantiles.hpp"

namespace ort_runner {
namespace {

using TimesByProcess = std::map<std::int64_t, Times>;

std::optional<double> fastest_median(const TimesByProcess& all) {
  std::optional<double> least;
  for (const auto& [process, times] : all)
    least = std::min(median(times), least.value_or(median(times)));
  return least;
}

std::vector<TimesByProcess> process_times_by_shape(const Run& run) {
  const Latency& latency = run.latency;
  std::vector<TimesByProcess> all(run.shapes.size());
  if (all.size() != run.input_plan.data_sets) return all;
  const std::size_t known = std::min(latency.samples_ms.size(), latency.sample_sets.size());
  std::size_t at = 0;
  for (const ProcessResult& process : run.processes) {
    for (std::size_t i = 0; i < process.sample_count && at < known; ++i, ++at)
      all.at(latency.sample_sets[at])[process.round].push_back(latency.samples_ms[at]);
  }
  return all;
}

void add_quantity(Figures& figures, Metric metric, const std::optional<double>& value,
                  std::optional<double> low = {}, std::optional<double> high = {},
                  std::optional<double> fastest = {}) {
  if (value) figures.quantities.push_back({metric, *value, low, high, fastest});
}

// `timed` is a Latency or a ShapeResult.
void add_percentiles(Figures& figures, const auto& timed, std::optional<double> fastest) {
  add_quantity(figures, Metric::kP50, timed.p50_ms, timed.p50_low_ms, timed.p50_high_ms, fastest);
  if (timed.sample_count >= samples_needed(99)) add_quantity(figures, Metric::kP99, timed.p99_ms);
}

void add_token_times(Figures& figures, const Generation& generation) {
  const auto later_tokens =
      static_cast<double>(std::max<std::int64_t>(generation.new_tokens - 1, 1));
  TimesByProcess first;
  TimesByProcess next;
  for (const GenerationSample& sample : generation.samples) {
    first[sample.round].push_back(sample.first_token_ms);
    next[sample.round].push_back(sample.decode_ms / later_tokens);
  }
  add_quantity(figures, Metric::kFirstToken, generation.first_token_ms,
               generation.first_token_low_ms, generation.first_token_high_ms,
               fastest_median(first));
  const auto each_ms = [](const std::optional<double>& per_s) {
    return per_s && *per_s > 0 ? std::optional(1000 / *per_s) : std::nullopt;
  };
  add_quantity(figures, Metric::kNextToken, each_ms(generation.decode_tokens_per_s),
               each_ms(generation.decode_tokens_per_s_high),
               each_ms(generation.decode_tokens_per_s_low), fastest_median(next));
}

void add_run_figures(const std::string& name, const Run& run, Words labels,
                     std::vector<NamedFigures>& all) {
  const Figures none{run.outcome.status, std::move(labels)};
  const bool is_timed =
      none.status == Status::kOk &&
      std::ranges::none_of(doubts_of(run), &WarningCode::voids_times, &Doubt::code);
  Figures& whole = all.emplace_back(NamedFigures{name, none, &run}).figures;
  if (is_timed && run.shapes.empty()) {
    TimesByProcess medians;
    for (const ProcessResult& process : run.processes) medians[process.round] = {process.p50_ms};
    add_percentiles(whole, run.latency, fastest_median(medians));
    if (run.generation) add_token_times(whole, *run.generation);
  }
  if (const auto& real_time = run.real_time; is_timed && real_time) {
    add_quantity(whole, Metric::kRealTimeFactor, real_time->factor, real_time->factor_low,
                 real_time->factor_high);
  }
  if (const auto bytes = run.memory.model_bytes(); bytes && none.status == Status::kOk)
    add_quantity(whole, Metric::kMemory, static_cast<double>(*bytes));
  const std::vector<TimesByProcess> times = process_times_by_shape(run);
  for (std::size_t i = 0; i < run.shapes.size(); ++i) {
    const std::string own_name = name + ": " + sizes_text(run.shapes[i].dims);
    Figures& own = all.emplace_back(NamedFigures{own_name, none, &run}).figures;
    if (!is_timed) continue;
    add_percentiles(own, run.shapes[i], fastest_median(times[i]));
    if (i < run.generations.size()) add_token_times(own, run.generations[i]);
  }
}

void add_shares(Figures& figures, const AccuracyCase& one) {
  if (figures.status != Status::kOk) return;
  if (one.score) add_quantity(figures, Metric::kScore, one.score->value);
  if (const Agreement& kept = one.answers; kept.agreement)
    add_quantity(figures, Metric::kAgreement, kept.agreement, kept.agreement_low,
                 kept.agreement_high);
}

Words row_labels(const Run& run, const Doubts& doubts, Aspects beside_time_and_memory = 0) {
  Words labels = labels_of(doubts, aspect::kTime | aspect::kMemory | beside_time_and_memory);
  if (const Status status = run.outcome.status; status != Status::kOk)
    labels.insert(labels.begin(), status == Status::kFailed ? "FAILED" : "INTERRUPTED");
  return labels;
}

}  // namespace

Words doubt_labels(const Run& run) { return row_labels(run, doubts_of(run)); }

Words doubt_labels(const ComparedCase& one) {
  Words labels = doubt_labels(one.run);
  if (one.outputs.match == false) labels.insert(labels.begin(), "WRONG outputs");
  return labels;
}

Words doubt_labels(const Accuracy& accuracy, const AccuracyCase& one) {
  if (one.run.outcome.status != Status::kOk) return doubt_labels(one.run);
  Words labels = row_labels(one.run, doubts_of(accuracy, one), aspect::kOutputs | aspect::kScore);
  if (const OutputAccuracy* worst = noisiest_output(one); worst != nullptr && worst->problem)
    labels.emplace_back("BROKEN outputs");
  return labels;
}

std::vector<NamedFigures> figures_of(const Benchmark& benchmark) {
  std::vector<NamedFigures> all;
  const auto name_of_case = [&](const auto& one) { return benchmark.name + ": " + one.label; };
  if (const auto* run = std::get_if<Run>(&benchmark.body)) {
    add_run_figures(benchmark.name, *run, doubt_labels(*run), all);
  } else if (const auto* comparison = std::get_if<Comparison>(&benchmark.body)) {
    for (const ComparedCase& one : comparison->cases)
      add_run_figures(name_of_case(one), one.run, doubt_labels(one), all);
  } else {
    const auto& accuracy = std::get<Accuracy>(benchmark.body);
    for (const AccuracyCase& one : accuracy.cases) {
      const std::size_t whole = all.size();
      add_run_figures(name_of_case(one), one.run, doubt_labels(accuracy, one), all);
      add_shares(all[whole].figures, one);
    }
  }
  return all;
}

}  // namespace ort_runner
