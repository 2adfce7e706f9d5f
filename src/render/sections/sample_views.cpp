#include "render/sections/run_sections.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/quantiles.hpp"
#include "render/charts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kTextBins = 6;
constexpr std::size_t kTextBarWidth = 36;
constexpr std::size_t kPageBins = 60;
constexpr std::size_t kOutliersPerStretch = 4;

// Beyond Tukey's outer fence, and by a margin that matters.
double outlier_fence(std::span<const double> samples) {
  const double upper = quantile(samples, 0.75);
  return std::max(upper + (3 * (upper - quantile(samples, 0.25))), upper * 1.1);
}

// Whatever is above the scale goes into one more bin.
std::vector<std::size_t> bin_counts(std::span<const double> samples, const Scale& scale,
                                    std::size_t bins) {
  std::vector<std::size_t> counts(bins + 1);
  for (const double sample : samples) {
    const auto bin = static_cast<std::size_t>(scale.place(sample) * static_cast<double>(bins));
    ++counts[sample > scale.high ? bins : std::min(bin, bins - 1)];
  }
  return counts;
}

double bin_start(const Scale& scale, std::size_t bin, std::size_t bins) {
  const double share = static_cast<double>(bin) / static_cast<double>(bins);
  return scale.is_log ? scale.low * std::pow(scale.high / scale.low, share)
                      : scale.low + ((scale.high - scale.low) * share);
}

// The processes follow each other without their gaps.
Times timeline_ms(const Run& run) {
  const Schedule& schedule = run.config.asked.schedule;
  const std::span<const double> samples = run.latency.samples_ms;
  const auto callers = std::max<std::int64_t>(schedule.callers, 1);
  Times all;
  const auto add = [&](std::size_t count, std::optional<double> seconds) {
    const auto own = samples.subspan(all.size(), std::min(count, samples.size() - all.size()));
    const double start = all.empty() ? 0 : all.back();
    for (const double end : end_times_ms(own, callers, schedule.rate_hz, seconds)) {
      all.push_back(start + end);
    }
  };
  for (const ProcessResult& one : run.processes) add(one.sample_count, one.duration_ms / 1000);
  add(samples.size(), std::nullopt);
  return all;
}

}  // namespace

std::string text_histogram(const Run& run, const TimeScale& unit) {
  const Times& samples = run.latency.samples_ms;
  if (samples.size() < 10) return "";
  const auto [least, most] = std::ranges::minmax(samples);
  const double fence = outlier_fence(samples);
  double top = least;
  for (const double sample : samples) top = std::max(top, sample <= fence ? sample : least);
  if (top <= least) return "";
  const Scale scale{least, top, least > 0 && top > 10 * least};
  const std::vector<std::size_t> counts = bin_counts(samples, scale, kTextBins);
  const double step = (bin_start(scale, 1, kTextBins) - least) * unit.per_ms;
  int decimals = unit.decimals;
  while (decimals < 4 && step * std::pow(10, decimals) < 1) ++decimals;
  std::string text;
  for (std::size_t bin = 0; bin <= kTextBins; ++bin) {
    if (bin == kTextBins && counts[bin] == 0) break;
    const std::size_t tallest = std::ranges::max(counts);
    const std::size_t length = ((counts[bin] * kTextBarWidth) + tallest - 1) / tallest;
    text += fmt::format(
        "{0:>8.{1}f} - {2:<8.{1}f} {3:<{4}} {5}\n", bin_start(scale, bin, kTextBins) * unit.per_ms,
        decimals, (bin < kTextBins ? bin_start(scale, bin + 1, kTextBins) : most) * unit.per_ms,
        std::string(length, '#'), kTextBarWidth, counts[bin]);
  }
  text.pop_back();
  return text;
}

void add_timeline(const Run& run, const std::string& name, const TimeScale& unit,
                  std::size_t detail, Section& section) {
  const Times& samples = run.latency.samples_ms;
  if (samples.size() < 2) return;
  const Times ends = timeline_ms(run);
  const TimeUnit clock(ends.back());
  const auto point = [&](std::size_t at, double ms) {
    return Point{ends[at] * clock.per_ms, ms * unit.per_ms};
  };
  const auto [least, most] = std::ranges::minmax(samples);
  Plot plot({0, ends.back() * clock.per_ms}, scale_over(least * unit.per_ms, most * unit.per_ms));

  const double fence = outlier_fence(samples);
  std::vector<Point> middles;
  std::vector<Point> band;
  std::vector<Point> outliers;
  const std::size_t stretches = std::min(detail, samples.size());
  for (std::size_t i = 0; i < stretches; ++i) {
    const auto own = stretch_of(samples, i, stretches);
    const auto first = static_cast<std::size_t>(own.data() - samples.data());
    const std::size_t centre = first + (own.size() / 2);
    middles.push_back(point(centre, median(own)));
    // The outline runs along the top, and back along the bottom.
    band.insert(band.begin() + (std::ssize(band) / 2),
                {point(centre, quantile(own, 0.9)), point(centre, std::ranges::min(own))});
    std::vector<Point> far;
    for (std::size_t at = first; at < first + own.size(); ++at) {
      if (samples[at] > fence) far.push_back(point(at, samples[at]));
    }
    const auto kept = far.begin() + std::min<std::ptrdiff_t>(std::ssize(far), kOutliersPerStretch);
    std::ranges::partial_sort(far, kept, std::greater(), &Point::y);
    outliers.insert(outliers.end(), far.begin(), kept);
  }
  const bool is_thinned = stretches < samples.size();
  if (is_thinned) plot.draw(Plot::Mark::kBand, band, "from the fastest to p90");
  plot.draw(Plot::Mark::kLine, middles, is_thinned ? "the median" : "each sample");
  plot.draw(Plot::Mark::kOutliers, outliers, "outliers");
  section.add(plot.figure(
      fmt::format("{} over time{}. The slowest took {}.", name,
                  is_thinned ? fmt::format(", in {} stretches with up to {} outliers each",
                                           stretches, kOutliersPerStretch)
                             : "",
                  unit.text(most)),
      {fmt::format("measuring time in {}", clock.name), fmt::format("latency in {}", unit.name)}));
}

void add_distribution(const Run& run, const TimeScale& unit, Section& section) {
  const Times& samples = run.latency.samples_ms;
  if (samples.size() < 2) return;
  const auto [least, most] = std::ranges::minmax(samples);
  const Scale scale = scale_over(least, most);
  const std::vector<std::size_t> counts = bin_counts(samples, scale, kPageBins);
  Plot plot({scale.low * unit.per_ms, scale.high * unit.per_ms, scale.is_log},
            {0, std::max(static_cast<double>(std::ranges::max(counts)) * 1.05, 4.0)});
  for (std::size_t bin = 0; bin < kPageBins; ++bin) {
    if (counts[bin] == 0) continue;
    plot.column(bin_start(scale, bin, kPageBins) * unit.per_ms,
                bin_start(scale, bin + 1, kPageBins) * unit.per_ms,
                static_cast<double>(counts[bin]));
  }
  section.add(plot.figure("How often each latency occurred.",
                          {fmt::format("latency in {}", unit.name), "inferences"}));
}

}  // namespace ort_runner
