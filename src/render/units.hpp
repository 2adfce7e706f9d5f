#pragma once

#include <fmt/ranges.h>

#include <cmath>
#include <span>

#include "core/text.hpp"

// A report's figures as text. One that is missing is "n/a".
namespace ort_runner {

template <class T>
std::string text_or(const std::optional<T>& value, const auto& text_of, const char* none = "n/a") {
  return value ? text_of(*value) : none;
}

// `format` with the value, or nothing.
template <class T>
std::string if_any(const std::optional<T>& value, fmt::format_string<const T&> format) {
  return value ? fmt::format(format, *value) : "";
}

struct TimeScale : TimeUnit {
  explicit TimeScale(const std::optional<double>& typical_ms) : TimeUnit(typical_ms.value_or(1)) {}

  // The same unit, with the decimals that a much shorter time needs.
  TimeScale fitted_to(const std::optional<double>& ms) const {
    constexpr int kMostDecimals = 6;
    TimeScale finer = *this;
    const double value = std::abs(ms.value_or(0)) * per_ms;
    while (value > 0 && finer.decimals < kMostDecimals && value * std::pow(10, finer.decimals) < 10)
      ++finer.decimals;
    return finer;
  }

  std::string unit() const { return std::string(name); }
  // On its own, a time has the decimals that suit it.
  std::string text(const std::optional<double>& ms) const {
    if (!ms) return "n/a";
    TimeScale own = *this;
    own.decimals = *ms * per_ms < 10 ? 2 : 1;
    return own.fitted_to(ms).number(ms) + " " + unit();
  }
  std::string number(const std::optional<double>& ms) const {
    return ms ? fmt::format("{:.{}f}", *ms * per_ms, decimals) : "n/a";
  }
};

inline std::string mebibytes(const std::optional<std::uint64_t>& bytes) {
  return bytes ? fmt::format("{:.1f}", static_cast<double>(*bytes) / (1 << 20)) : "n/a";
}

// "0.95-1.04" for a case or a shape, or nothing if its ratio has no interval.
std::string interval_cell(const auto& judged) {
  if (!judged.ratio_low) return "";
  return ratio_text(*judged.ratio_low) + "-" + ratio_text(judged.ratio_high.value());
}

inline std::string percent_text(double share) { return fmt::format("{:.1f}%", share * 100); }

// "0.25", "38.6", "950", "22.6 M"
inline std::string amount_text(double value) {
  std::string_view prefixes = " kMGTPE";
  for (; value >= 999.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) value /= 1000;
  const std::string number =
      value < 1 ? fmt::format("{:.2f}", value) : fmt::format("{:.3g}", value);
  return std::string(trim(fmt::format("{} {}", value == 0 ? "0" : number, prefixes.front())));
}

inline std::string joined(const Words& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

// "branch=main note='first try'"
inline std::string tags_text(const KeyValues& tags) {
  Words parts;
  for (const auto& [key, value] : tags) parts.push_back(shell_word(key) + "=" + shell_word(value));
  return joined(parts, " ");
}

template <class T>
std::span<const T> first_of(const std::vector<T>& list, std::size_t count) {
  return std::span(list).first(std::min(count, list.size()));
}

// A message's lines as sentences.
inline std::string one_line(std::string_view message) {
  std::string text;
  for (const std::string_view line : split(message, '\n')) {
    if (!text.empty()) text += contains(".:?", {&text.back(), 1}) ? " " : ". ";
    text += trim(line);
  }
  return text;
}

// Of an ErrorResult.
std::string failure_text(const auto& error) {
  return fmt::format("failed in the phase {}: {}", error.phase, one_line(error.message));
}

}  // namespace ort_runner
