#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

struct JudgedCheck {
  std::string reason;
  std::optional<CacheParting> parting;
};

std::optional<JudgedCheck> first_check(const Record& record, CacheCheck outcome, bool has_parted) {
  const auto& checks = record.first().checks;
  for (std::size_t set = 0; record.plan->traits().times_tokens && set < checks.size(); ++set) {
    CacheVerdict verdict = judge_cache(record, set);
    if (verdict.outcome == outcome && checks[set].parting.has_value() == has_parted)
      return JudgedCheck{std::move(verdict.reason), checks[set].parting};
  }
  return std::nullopt;
}

Message cache_wrong(const Record& record) {
  const auto check = first_check(record, CacheCheck::kFailed, false);
  if (!check) return std::nullopt;
  return fmt::format(
      "The loop is wired wrongly, here or in the export: {}, and no shorter generation was found "
      "to be right. The tokens are not the model's own, and the times may not be. If a pair under "
      "'states' is wrong, correct it with --state. If none is, export the model again.",
      check->reason);
}

Message cache_parts(const Record& record) {
  const auto check = first_check(record, CacheCheck::kFailed, true);
  if (!check) return std::nullopt;
  return fmt::format(
      "The cache agrees with whole passes up to {0} tokens, so its pairs are right. Beyond that, "
      "{1}. Keep the prompt and the new tokens within {0}, or check what the export does with a "
      "longer cache.",
      check->parting.value().tokens, check->reason);
}

Message cache_switch(const Record& record) {
  const auto check = first_check(record, CacheCheck::kPassed, true);
  if (const auto unchecked = first_check(record, CacheCheck::kNotChecked, true)) {
    return fmt::format(
        "The cache agrees with whole passes up to {} tokens, so the wiring is sound. It cannot be "
        "checked beyond that, since {}.",
        unchecked->parting.value().tokens, unchecked->reason);
  }
  if (!check) return std::nullopt;
  return fmt::format(
      "The model computes differently beyond {} tokens, so a generation that crosses that length "
      "parts from whole passes there. The wiring is sound: the cache agrees with them up to that "
      "length, and again after a longer prompt. An app that refills its cache at that point pays "
      "for one more prompt.",
      check->parting.value().tokens);
}

Message cache_not_checked(const Record& record) {
  const auto check = first_check(record, CacheCheck::kNotChecked, false);
  if (!check || record.plan->wiring.new_tokens == 1) return std::nullopt;
  return fmt::format("The loop's wiring was not checked: {}.", check->reason);
}

Message media_length_unknown(const Record& record) {
  const std::optional<Media>& media = record.plan->media;
  if (!media || !media->has_unknown_length) return std::nullopt;
  return fmt::format(
      "'{}' is a window of {:g} s, and nothing shows how much of it {}. The real-time factor "
      "counts a full window, and a shorter clip's is higher. Give the clip's length with --chunk, "
      "or give features that end in padding with --input.",
      media->padded_input.value(), media->call_ms.value() / 1000,
      media->set_ms.empty() ? "the media fills" : "some of the clips fill");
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
  std::vector<Warning> warnings =
      run_checks(record, {{"cache_wrong", cache_wrong},
                          {"cache_parts", cache_parts},
                          {"cache_switch", cache_switch},
                          {"cache_not_checked", cache_not_checked},
                          {"media_length_unknown", media_length_unknown},
                          {"state_on_host", state_on_host}});
  std::ranges::move(warnings_about_stream(record), std::back_inserter(warnings));
  return warnings;
}

}  // namespace ort_runner
