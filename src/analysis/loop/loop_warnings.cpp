#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

Message first_reason_for(const Record& record, CacheCheck outcome) {
  for (std::size_t set = 0; set < record.first().checks.size(); ++set) {
    if (CacheVerdict verdict = judge_cache(record, set); verdict.outcome == outcome)
      return std::move(verdict.reason);
  }
  return std::nullopt;
}

Message cache_wrong(const Record& record) {
  const Message reason = first_reason_for(record, CacheCheck::kFailed);
  if (!reason) return std::nullopt;
  return fmt::format(
      "The loop is wired wrongly, here or in the export: {}. The tokens are not the model's own, "
      "and the times may not be. Check the pairs under 'states', and correct them with --state.",
      *reason);
}

Message cache_not_checked(const Record& record) {
  const Message reason = first_reason_for(record, CacheCheck::kNotChecked);
  if (!reason || record.plan->wiring.new_tokens == 1) return std::nullopt;
  return fmt::format("The loop's wiring was not checked: {}.", *reason);
}

Message state_grows(const Record& record) {
  const Plan& plan = *record.plan;
  if (!plan.traits().carries_state || std::ranges::none_of(plan.wiring.slots, &Slot::has_no_bound))
    return std::nullopt;
  return "The state gets longer with each call, and so do the calls. These figures hold only for a "
         "stream of this length; set yours with --iterations.";
}

Message state_on_host(const Record& record) {
  const std::string& provider = record.plan->provider();
  if (!record.plan->traits().is_wired || record.plan->wiring.states.empty() || provider == "cpu" ||
      provider == "xnnpack")
    return std::nullopt;
  return fmt::format(
      "The state stays in the CPU's memory. If {} has memory of its own, each call copies it there "
      "and back, which an app that binds it to the device would not pay.",
      provider);
}

}  // namespace

std::vector<Warning> warnings_about_loop(const Record& record) {
  return run_checks(record, {{"cache_wrong", cache_wrong},
                             {"cache_not_checked", cache_not_checked},
                             {"state_grows", state_grows},
                             {"state_on_host", state_on_host}});
}

}  // namespace ort_runner
