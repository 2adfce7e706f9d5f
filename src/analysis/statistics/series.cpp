#include "analysis/statistics/series.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/ratio.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kFewestForInterval = 10;
// Few and long, since noise comes in spells that a short block would not outlast.
constexpr std::size_t kBlocks = 5;
// Further from the middle, an end of the interval would be some outlier.
constexpr double kFurthestReach = 0.4;

Interval spread_of_medians(std::span<const double> samples,
                           const std::vector<std::span<const double>>& blocks) {
  const double middle = median(samples);
  double squares = 0;
  for (const auto block : blocks) squares += std::pow(median(block) - middle, 2);
  const auto parts = static_cast<double>(blocks.size());
  const double reach = t_bound(0.05, blocks.size() - 1) * std::sqrt(squares / (parts - 1) / parts);
  const double lowest = std::ranges::min(samples);
  return {lowest > 0 ? middle * std::exp(-reach / middle) : middle - reach, middle + reach};
}

}  // namespace

double quantile(std::span<const double> values, double share) {
  std::vector<double> ordered(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  const double rank = std::clamp(std::ceil((share * count) - 1e-9), 1.0, count);
  const auto nth = ordered.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(ordered.begin(), nth, ordered.end());
  return *nth;
}

std::span<const double> stretch_of(std::span<const double> values, std::size_t index,
                                   std::size_t parts) {
  // The product can pass what a 32-bit size holds.
  const auto edge = [&](std::uint64_t n) {
    return static_cast<std::size_t>(n * values.size() / parts);
  };
  return values.subspan(edge(index), edge(index + 1) - edge(index));
}

std::vector<double> Series::of_set(std::size_t set) const {
  std::vector<double> own;
  for (std::size_t i = (set + sets - (warmup_ms.size() % sets)) % sets; i < samples_ms.size();
       i += sets) {
    own.push_back(samples_ms[i]);
  }
  return own;
}

std::vector<double> Series::levelled() const {
  std::vector<double> all(samples_ms.begin(), samples_ms.end());
  if (sets == 1 || all.size() < sets) return all;
  std::vector<double> medians(sets);
  for (std::size_t set = 0; set < sets; ++set) medians[set] = median(of_set(set));
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] *= medians[0] / medians[(warmup_ms.size() + i) % sets];
  }
  return all;
}

std::vector<Series> series_of(const Record& record) {
  std::vector<Series> all;
  Series rest{record.warmup_ms, record.samples_ms, std::nullopt, record.plan.set_count()};
  for (const ProcessResult& process : record.processes) {
    all.push_back({rest.warmup_ms.first(process.warmup_count),
                   rest.samples_ms.first(process.sample_count), process.usage.seconds, rest.sets});
    rest.warmup_ms = rest.warmup_ms.subspan(process.warmup_count);
    rest.samples_ms = rest.samples_ms.subspan(process.sample_count);
  }
  if (!rest.samples_ms.empty()) all.push_back(rest);
  return all;
}

std::vector<double> samples_of_set(const Record& record, std::size_t set) {
  std::vector<double> all;
  for (const Series& series : series_of(record)) {
    const std::vector<double> own = series.of_set(set);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::vector<double> end_times_ms(std::span<const double> samples_ms, std::int64_t callers,
                                 std::optional<double> rate_hz, std::optional<double> seconds) {
  const double period = rate_hz > 0 ? 1000 / *rate_hz : 0;
  std::vector<double> ends;
  ends.reserve(samples_ms.size());
  double now = 0;
  for (const double sample : samples_ms) {
    const double due = period * static_cast<double>(ends.size() + 1);
    now = std::max(now, due) + (sample / static_cast<double>(callers));
    ends.push_back(now);
  }
  if (seconds && now > 0) {
    for (double& end : ends) end *= *seconds * 1000 / now;
  }
  return ends;
}

std::optional<Interval> median_interval(std::span<const double> samples,
                                        std::vector<std::span<const double>> blocks) {
  const std::size_t count = samples.size();
  if (count < kFewestForInterval) return std::nullopt;
  if (blocks.empty()) {
    for (std::size_t i = 0; i < kBlocks; ++i) blocks.push_back(stretch_of(samples, i, kBlocks));
  }
  const double middle = median(samples);
  double sum = 0;
  double squares = 0;
  for (const auto block : blocks) {
    const auto below = std::ranges::count_if(block, [&](double value) { return value <= middle; });
    const double share = static_cast<double>(below) / static_cast<double>(block.size());
    sum += share;
    squares += share * share;
  }
  const auto parts = static_cast<double>(blocks.size());
  const double variance = std::max(squares - (sum * sum / parts), 0.0) / (parts - 1) / parts;
  // Blocks can agree by chance, but never earn more than independent samples would.
  const double reach = std::max(t_bound(0.05, blocks.size() - 1) * std::sqrt(variance),
                                0.98 / std::sqrt(static_cast<double>(count)));
  if (reach > kFurthestReach) return spread_of_medians(samples, blocks);
  return Interval{quantile(samples, 0.5 - reach),
                  quantile(samples, 0.5 + reach + (1 / static_cast<double>(count)))};
}

std::optional<double> precision_of(const Series& series) {
  double worst = 0;
  for (std::size_t set = 0; set < series.sets; ++set) {
    const std::vector<double> samples = series.of_set(set);
    const auto interval = median_interval(samples);
    if (!interval) return std::nullopt;
    const double middle = median(samples);
    worst = std::max({worst, 1 - (interval->low / middle), (interval->high / middle) - 1});
  }
  return worst;
}

}  // namespace ort_runner
