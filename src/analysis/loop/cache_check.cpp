#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ort_runner {
namespace {

// By Precision: what rounding alone stays under, as a share of the logits' spread.
constexpr std::array kRoundingErrors{1e-3, 0.02, 0.1, 0.1};
// A wrong cache must stand out from the error that was seen by this much.
constexpr double kLeastContrast = 4;
constexpr double kLeastEffect = 1e-5;
// Unrelated tensors of one spread are 141% apart.
constexpr double kMostStateError = 0.7;

std::string percent(double share) {
  return share < 0.1 ? fmt::format("{:.2g}%", share * 100) : fmt::format("{:.0f}%", share * 100);
}

}  // namespace

CacheVerdict judge_cache(const GenerationCheck& check, Precision precision) {
  if (check.why_not_checked) return {CacheCheck::kNotChecked, *check.why_not_checked};
  if (!std::isfinite(check.error) || !std::isfinite(check.context_effect))
    return {CacheCheck::kNotChecked, "the logits are not finite, or all the same"};
  const std::string figures = fmt::format(
      "the logits with the cache differ from those without it by {} of their spread, and changing "
      "the earlier tokens moves them by {}",
      percent(check.error), percent(check.context_effect));
  if (check.state_error > kMostStateError) {
    return {CacheCheck::kFailed,
            fmt::format(
                "a state made with the cache differs from one made without it by {} of its spread",
                percent(check.state_error))};
  }
  if (check.error > kRoundingErrors.at(static_cast<std::size_t>(precision))) {
    // Activations that are scaled by their own range are rounded differently in a whole pass.
    const bool may_be_rounding =
        precision == Precision::kQuantised && check.error < check.context_effect;
    if (!may_be_rounding) return {CacheCheck::kFailed, figures};
  } else if (check.context_effect > std::max(check.error * kLeastContrast, kLeastEffect)) {
    return {CacheCheck::kPassed};
  }
  return {CacheCheck::kNotChecked, figures + ", so a wrong cache cannot be told from rounding"};
}

CacheVerdict judge_cache(const Record& record, std::size_t set) {
  const auto& checks = record.first().checks;
  if (set >= checks.size()) return {CacheCheck::kNotChecked, "the run ended before the check"};
  // An accelerator may compute a float32 model in half precision.
  const bool is_on_cpu = record.plan->provider() == "cpu";
  return judge_cache(checks[set], std::max(record.plan->files.precision(),
                                           is_on_cpu ? Precision::kFull : Precision::kHalf));
}

}  // namespace ort_runner
