#pragma once

#include <fmt/format.h>

#include "core/hash.hpp"
#include "result/run.hpp"

// The few figures of a benchmark that are followed over time, here or by another tool.
namespace ort_runner {

// clang-format off
enum class Metric : std::uint8_t { kP50, kP99, kMemory, kFirstToken, kNextToken, kRealTimeFactor,
                                   kScore, kAgreement };
inline constexpr std::array<std::string_view, 8> kMetricNames{
    "p50_ms", "p99_ms", "memory_bytes", "first_token_ms", "next_token_ms", "real_time_factor",
    "score", "top_1_agreement"};
constexpr const auto& names_of(Metric) { return kMetricNames; }

// Less is better for all but a share.
enum class Unit : std::uint8_t { kMilliseconds, kBytes, kFactor, kShare };

struct MetricTraits {
  std::string_view title;
  Unit unit;
  bool has_steps = true;  // a tail is too noisy, and a factor only repeats p50
};

inline constexpr std::array<MetricTraits, kMetricNames.size()> kMetrics{{
    {"p50", Unit::kMilliseconds}, {"p99", Unit::kMilliseconds, false}, {"memory", Unit::kBytes},
    {"first token", Unit::kMilliseconds}, {"next token", Unit::kMilliseconds},
    {"real-time factor", Unit::kFactor, false}, {"score", Unit::kShare}, {"agreement", Unit::kShare}}};
constexpr const MetricTraits& traits_of(Metric metric) { return kMetrics.at(static_cast<std::size_t>(metric)); }

struct MetricValue {
  FIELD(Metric, metric, "p50_ms, p99_ms, memory_bytes (weights plus the working set's peak), first_token_ms, next_token_ms (for each later token), real_time_factor, score or top_1_agreement.");
  FIELD(double, value, "As the report has it.");
  FIELD(std::optional<double>, low, "The lower end of its 95% interval.");
  FIELD(std::optional<double>, high, "The upper end.");
  FIELD(std::optional<double>, fastest, "Of a time, its median in the fastest process. Changes are looked for in this, since noise only adds time.");

  bool operator==(const MetricValue&) const = default;
};

struct Figures {
  FIELD(Status, status, "That of the run. Unless it is 'ok', there are no figures.");
  FIELD(Words, doubts, "What makes the figures mean less than they seem to.");
  FIELD(std::vector<MetricValue>, quantities, "What was measured. An emulator's times, and those of a loop that is wired wrongly, are left out.");

  const MetricValue* find(Metric metric) const {
    const auto found = std::ranges::find(quantities, metric, &MetricValue::metric);
    return found != quantities.end() ? &*found : nullptr;
  }
  bool operator==(const Figures&) const = default;
};
// clang-format on

// Eight digits that tell texts apart.
inline std::string fingerprint(std::string_view text) {
  return fmt::format("{:08x}", seed_for_name(0, text) >> 32);
}

// Of a run, a case or one shape of either.
struct NamedFigures {
  std::string name;
  Figures figures;
  const Run* run = nullptr;
};

}  // namespace ort_runner
