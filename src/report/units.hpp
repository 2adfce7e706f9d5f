#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "core/json.hpp"

// A report's figures as text. Null is "n/a".
namespace ort_runner {

// A unit and precision that give the typical value three significant digits.
class TimeScale {
 public:
  explicit TimeScale(double typical_ms) {
    if (typical_ms < 1) {
      unit_ = "us";
      per_ms_ = 1000;
    } else if (typical_ms >= 1000) {
      unit_ = "s";
      per_ms_ = 0.001;
    }
    const double typical = typical_ms * per_ms_;
    decimals_ = typical < 10 ? 2 : 1;
  }

  std::string_view unit() const { return unit_; }

  std::string number(const Json& ms) const {
    return ms.is_null() ? "n/a" : fmt::format("{:.{}f}", ms.get<double>() * per_ms_, decimals_);
  }

  std::string text(const Json& ms) const { return fmt::format("{} {}", number(ms), unit_); }

 private:
  std::string_view unit_ = "ms";
  double per_ms_ = 1;
  int decimals_ = 2;
};

inline std::string mebibytes(const Json& bytes) {
  return bytes.is_null() ? "n/a" : fmt::format("{:.1f}", bytes.get<double>() / (1 << 20));
}

}  // namespace ort_runner
