#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "core/json_fields.hpp"
#include "core/text.hpp"

// A report's figures as text. Null is "n/a".
namespace ort_runner {

class TimeScale {
 public:
  explicit TimeScale(const Json& typical_ms)
      : unit_(typical_ms.is_null() ? 1 : typical_ms.get<double>()) {}

  std::string unit() const { return std::string(unit_.name); }
  double in_unit(const Json& ms) const { return ms.get<double>() * unit_.per_ms; }

  std::string number(const Json& ms) const {
    return ms.is_null() ? "n/a" : fmt::format("{:.{}f}", in_unit(ms), unit_.decimals);
  }

  std::string text(const Json& ms) const { return fmt::format("{} {}", number(ms), unit_.name); }

 private:
  TimeUnit unit_;
};

inline std::string duration_text(const Json& ms) { return ms.is_null() ? "n/a" : time_text(ms); }

inline std::string mebibytes(const Json& bytes) {
  return bytes.is_null() ? "n/a" : fmt::format("{:.1f}", bytes.get<double>() / (1 << 20));
}

inline std::string percent_text(const Json& share) {
  return fmt::format("{:.1f}%", share.get<double>() * 100);
}

// "0.25", "38.6", "950", "22.6 M"
inline std::string amount_text(const Json& amount) {
  if (amount.is_null()) return "n/a";
  double value = amount;
  std::string_view prefixes = " kMGTPE";
  for (; value >= 999.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) value /= 1000;
  const std::string number =
      value < 1 ? fmt::format("{:.2f}", value) : fmt::format("{:.3g}", value);
  return std::string(trim(fmt::format("{} {}", value == 0 ? "0" : number, prefixes.front())));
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

}  // namespace ort_runner
