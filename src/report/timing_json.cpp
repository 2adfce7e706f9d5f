#include "report/timing_json.hpp"

#include <numeric>

#include "analysis/statistics/latency.hpp"
#include "analysis/statistics/series.hpp"
#include "analysis/statistics/steadiness.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kFewestProcessesAsBlocks = 3;
// A run is long when it was asked to be, or turned out to be.
constexpr double kLongDurationSeconds = 1;
constexpr double kLongRunSeconds = 10;

void add_interval(Json& json, std::string_view name, const std::optional<Interval>& interval) {
  json[fmt::format("{}_low_ms", name)] = interval ? Json(interval->low) : Json();
  json[fmt::format("{}_high_ms", name)] = interval ? Json(interval->high) : Json();
}

Json quantile_or_null(std::span<const double> values, double share) {
  return values.empty() ? Json() : Json(quantile(values, share));
}

double first_inference_ms(const Series& series) {
  return series.warmup_ms.empty() ? series.samples_ms.front() : series.warmup_ms.front();
}

// Each step of the cold start, with a value for each process that got through it.
std::vector<std::pair<const char*, std::vector<double>>> cold_start_steps(const Record& record) {
  std::vector<double> library;
  std::vector<double> setup;
  std::vector<double> session;
  std::vector<double> inference;
  const std::vector<Series> series = series_of(record);
  for (std::size_t i = 0; i < record.processes.size(); ++i) {
    library.push_back(record.processes[i].runtime_load_ms);
    setup.push_back(record.processes[i].runtime_setup_ms);
    session.push_back(record.processes[i].load_ms);
    inference.push_back(first_inference_ms(series[i]));
  }
  if (record.processes.empty()) {
    if (record.runtime) library = {record.runtime->load_ms};
    if (record.runtime_setup_ms) setup = {*record.runtime_setup_ms};
    if (record.load) session = {record.load->load_ms};
    if (!record.warmup_ms.empty() || !record.samples_ms.empty()) {
      inference = {first_inference_ms({record.warmup_ms, record.samples_ms})};
    }
  }
  std::vector<double> total;
  for (std::size_t i = 0; i < std::min({library.size(), setup.size(), inference.size()}); ++i) {
    total.push_back(library[i] + setup[i] + session[i] + inference[i]);
  }
  return {{"library_load_ms", library},
          {"runtime_setup_ms", setup},
          {"session_creation_ms", session},
          {"first_inference_ms", inference},
          {"first_result_ms", total}};
}

}  // namespace

Json latency_json(const Record& record) {
  const auto summary = summarize(record.samples_ms);
  const auto warmup = summarize(record.warmup_ms);
  Json json{{"sample_count", record.samples_ms.size()}};
  for (std::size_t i = 0; i < kPercentiles.size(); ++i) {
    json[fmt::format("p{}_ms", kPercentiles[i])] = summary ? Json(summary->percentiles[i]) : Json();
  }
  std::vector<std::span<const double>> blocks;
  if (record.processes.size() >= kFewestProcessesAsBlocks) {
    for (const Series& series : series_of(record)) blocks.push_back(series.samples_ms);
  }
  add_interval(json, "p50", median_interval(record.samples_ms, blocks));
  json.update({{"p50_interval_spans_processes", !blocks.empty()},
               {"mean_ms", summary ? Json(summary->mean) : Json()},
               {"stddev_ms", summary ? summary->stddev : std::nullopt},
               {"min_ms", summary ? Json(summary->min) : Json()},
               {"max_ms", summary ? Json(summary->max) : Json()},
               {"warmup_first_ms", warmup ? Json(record.warmup_ms.front()) : Json()},
               {"warmup_mean_ms", warmup ? Json(warmup->mean) : Json()},
               {"warmup_ms", record.warmup_ms}});
  return json;
}

Json processes_json(const Record& record) {
  Json list = Json::array();
  const std::vector<Series> series = series_of(record);
  const auto steps = cold_start_steps(record);
  for (std::size_t i = 0; i < record.processes.size(); ++i) {
    const ProcessResult& process = record.processes[i];
    list.push_back({{"round", process.round.value_or(static_cast<std::int64_t>(i))},
                    {"runtime_load_ms", process.runtime_load_ms},
                    {"runtime_setup_ms", process.runtime_setup_ms},
                    {"load_ms", process.load_ms},
                    {"first_inference_ms", first_inference_ms(series[i])},
                    {"first_result_ms", steps.back().second[i]},
                    {"warmup_count", process.warmup_count},
                    {"sample_count", process.sample_count},
                    {"duration_ms", process.usage.seconds * 1000},
                    {"p50_ms", median(series[i].samples_ms)},
                    {"cpu_ms", process.cpu_ms()},
                    {"footprint_bytes", process.footprint_bytes}});
  }
  return list;
}

Json throughput_json(const Record& record) {
  const auto [usage, count] = record.total_usage();
  const auto samples = std::span(record.samples_ms).first(count);
  const double busy_s = std::accumulate(samples.begin(), samples.end(), 0.0) / 1000;
  const auto per_second = [seconds = usage.seconds](double amount) {
    return seconds > 0 ? Json(amount / seconds) : Json();
  };
  return {{"inferences_per_second", per_second(static_cast<double>(count))},
          {"mean_in_flight", per_second(busy_s)}};
}

Json cold_start_json(const Record& record) {
  Json json;
  Json fastest;
  Json slowest;
  for (const auto& [name, values] : cold_start_steps(record)) {
    json[name] = quantile_or_null(values, 0.5);
    fastest[name] = quantile_or_null(values, 0);
    slowest[name] = quantile_or_null(values, 1);
  }
  if (record.processes.size() > 1) json.update({{"fastest", fastest}, {"slowest", slowest}});
  return json;
}

Json pacing_json(const Record& record) {
  const Schedule& schedule = record.measured.schedule;
  const auto& rate = schedule.rate_hz;
  if (!rate || record.delays_ms.empty()) return nullptr;
  const double period = 1000 / *rate;
  std::vector<double> responses = record.delays_ms;
  for (std::size_t i = 0; i < responses.size(); ++i) responses[i] += record.samples_ms[i];
  std::int64_t unstarted = 0;
  for (const ProcessResult& process : record.processes) {
    if (!schedule.duration_s || process.usage.seconds < *schedule.duration_s) continue;
    unstarted += std::max<std::int64_t>(
        schedule.most_calls() - static_cast<std::int64_t>(process.sample_count), 0);
  }
  return {{"period_ms", period},
          {"calls_due", std::ssize(responses) + unstarted},
          {"calls_not_started", unstarted},
          {"missed_deadlines",
           std::ranges::count_if(responses, [&](double ms) { return ms > period; }) + unstarted},
          {"response_p50_ms", quantile(responses, 0.5)},
          {"response_p99_ms", quantile(responses, 0.99)},
          {"response_max_ms", quantile(responses, 1)}};
}

Json endurance_json(const Record& record) {
  const Schedule& schedule = record.measured.schedule;
  const std::vector<Series> all = series_of(record);
  if (all.empty()) return nullptr;
  const Series& first = all.front();
  const auto ends =
      end_times_ms(first.samples_ms, schedule.callers, schedule.rate_hz, first.seconds);
  const bool is_asked = schedule.duration_s >= kLongDurationSeconds && !schedule.precision;
  const double least_ms = (is_asked ? kLongDurationSeconds * 0.9 : kLongRunSeconds) * 1000;
  if (ends.back() < least_ms) return nullptr;
  const auto found = burst_and_sustained(first.levelled(), ends);
  if (!found) return nullptr;
  return {{"duration_ms", ends.back()},
          {"burst_p50_ms", found->burst},
          {"sustained_p50_ms", found->sustained},
          {"parted_at_ms", found->parted_at_ms}};
}

Json shapes_json(const Record& record) {
  Json list = Json::array();
  const std::size_t shapes = record.plan.cycle.size();
  const std::size_t warmed =
      record.processes.empty() ? record.warmup_ms.size() : record.processes.front().warmup_count;
  for (std::size_t set = 0; set < shapes; ++set) {
    const std::vector<double> samples = samples_of_set(record, set);
    std::vector<double> repeated;
    std::vector<double> costs;
    for (std::size_t i = 2 * set; i + 1 < record.shape_change_ms.size(); i += 2 * shapes) {
      repeated.push_back(record.shape_change_ms[i + 1]);
      costs.push_back(record.shape_change_ms[i] - repeated.back());
    }
    Json first;
    if (set < warmed) first = record.warmup_ms[set];
    if (set >= warmed && set - warmed < record.samples_ms.size()) {
      first = record.samples_ms[set - warmed];
    }
    Json json{{"dims", record.plan.cycle[set]},
              {"sample_count", samples.size()},
              {"first_ms", first},
              {"p50_ms", quantile_or_null(samples, 0.5)}};
    add_interval(json, "p50", median_interval(samples));
    json.update({{"p99_ms", quantile_or_null(samples, 0.99)},
                 {"repeated_p50_ms", quantile_or_null(repeated, 0.5)},
                 {"change_cost_ms", quantile_or_null(costs, 0.5)}});
    add_interval(json, "change_cost", median_interval(costs));
    list.push_back(std::move(json));
  }
  return list;
}

}  // namespace ort_runner
