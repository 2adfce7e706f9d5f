#include "result/json/tracker_json.hpp"

#include <cmath>

#include "result/json/json_text.hpp"

namespace ort_runner {
namespace {

// By Metric. Bencher knows `latency`, in nanoseconds, and makes the others on first use.
constexpr std::array<std::string_view, kMetrics.size()> kBencherMeasures{
    "latency",       "latency-p99",      "memory-bytes", "first-token-ns",
    "next-token-ns", "real-time-factor", "score",        "top-1-agreement"};

// Bencher takes 1024 bytes, and a column has up to four.
std::string tracked_name(const std::string& name) {
  constexpr std::size_t kLongest = 200;
  std::string whole = printable(name);
  if (display_width(whole) <= kLongest) return whole;
  return shortened(whole, kLongest) + " " + fingerprint(name);
}

// As the action shows it. One file has one direction, so a share is given as what it lacks.
struct Shown {
  explicit Shown(Metric metric) : title(traits_of(metric).title) {
    const Unit own = traits_of(metric).unit;
    if (own == Unit::kFactor) unit = "x";
    if (own == Unit::kBytes) std::tie(unit, scale) = std::pair("MiB", 1.0 / (1 << 20));
    if (own != Unit::kShare) return;
    title = metric == Metric::kScore ? "wrong answers" : "changed answers";
    std::tie(unit, origin, scale) = std::tuple("%", 100.0, -100.0);
  }

  // To a nanosecond, or a byte.
  double of(double value) const { return std::round((origin + (value * scale)) * 1e6) / 1e6; }

  std::string_view title;
  const char* unit = "ms";
  double origin = 0;
  double scale = 1;
};

}  // namespace

std::string bencher_text(const std::vector<NamedFigures>& all) {
  Json json = Json::object();
  for (const NamedFigures& one : all) {
    for (const MetricValue& quantity : one.figures.quantities) {
      const bool is_time = traits_of(quantity.metric).unit == Unit::kMilliseconds;
      const auto scaled = [&](double value) { return is_time ? std::round(value * 1e6) : value; };
      // Version 1 has a list of variants for each name.
      Json& measure = json[tracked_name(one.name)][0]["measures"]
                          [kBencherMeasures.at(static_cast<std::size_t>(quantity.metric))];
      measure["value"] = scaled(quantity.value);
      if (!quantity.low || !quantity.high) continue;
      measure["lower_value"] = scaled(*quantity.low);
      measure["upper_value"] = scaled(*quantity.high);
    }
  }
  return indented_text(json);
}

std::string github_benchmark_text(const std::vector<NamedFigures>& all) {
  Json json = Json::array();
  for (const NamedFigures& one : all) {
    for (const MetricValue& quantity : one.figures.quantities) {
      // The action has one threshold for all entries, which a tail would cross by chance.
      if (quantity.metric == Metric::kP99) continue;
      const Shown shown(quantity.metric);
      Json entry{{"name", fmt::format("{}: {}", tracked_name(one.name), shown.title)},
                 {"unit", shown.unit},
                 {"value", shown.of(quantity.value)}};
      if (quantity.low && quantity.high) {
        const auto [low, high] = std::minmax({shown.of(*quantity.low), shown.of(*quantity.high)});
        entry["range"] = fmt::format("{:.4g} to {:.4g}", low, high);
      }
      if (!one.figures.doubts.empty()) entry["extra"] = list_text(one.figures.doubts);
      json.push_back(std::move(entry));
    }
  }
  return indented_text(json);
}

}  // namespace ort_runner
