#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include <cmath>

#include "spec/cache_verdict.hpp"

namespace ort_runner {
namespace {

std::string percent(double share) {
  return share < 0.1 ? fmt::format("{:.2g}%", share * 100) : fmt::format("{:.0f}%", share * 100);
}

}  // namespace

CacheVerdict judge_cache(const GenerationCheck& check, Precision precision) {
  if (check.why_not_checked) return {CacheCheck::kNotChecked, *check.why_not_checked};
  const auto [error, effect, state_error] = check.distances;
  if (!std::isfinite(error + effect))
    return {CacheCheck::kNotChecked, "the logits are not finite, or all the same"};
  const CacheFinding finding = finding_of(check.distances, precision);
  if (finding == CacheFinding::kAgrees || (check.parting && check.parting->agrees_again))
    return {CacheCheck::kPassed};
  if (check.parting && check.parting->passes_part_too) {
    return {CacheCheck::kNotChecked,
            "a longer pass gives the same earlier tokens other logits, with no cache involved. "
            "Dynamic rotary scaling does that, and no cache can follow it"};
  }
  if (finding == CacheFinding::kStateDiffers) {
    return {CacheCheck::kFailed,
            fmt::format(
                "a state made with the cache differs from one made without it by {} of its spread",
                percent(state_error))};
  }
  const std::string figures = fmt::format(
      "the logits with the cache differ from those without it by {} of their spread, and changing "
      "the earlier tokens moves them by {}",
      percent(error), percent(effect));
  if (differs(finding)) return {CacheCheck::kFailed, figures};
  return {CacheCheck::kNotChecked, figures + ", so a wrong cache cannot be told from rounding"};
}

CacheVerdict judge_cache(const Record& record, std::size_t set) {
  const auto& checks = record.first().checks;
  if (set >= checks.size()) return {CacheCheck::kNotChecked, "the run ended before the check"};
  return judge_cache(checks[set], record.plan->wiring.precision);
}

}  // namespace ort_runner
