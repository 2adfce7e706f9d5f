#include "render/sections/loop/loop_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {

std::string factor_text(double factor) {
  const int decimals =
      std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(factor, 1e-9)))), 0, 9);
  return fmt::format("{:.{}f}", factor, decimals);
}

std::string real_time_clause(const Run& run) {
  if (!run.real_time) return "";
  const RealTime& time = *run.real_time;
  if (!time.source) return ", with no real-time factor since the length of a chunk is unknown";
  if (!time.factor) return "";
  if (!run.outcome.is_warned_of("media_length_unknown"))
    return ", at a real-time factor of " + factor_text(*time.factor);
  return fmt::format(", at a real-time factor of {} or more, since the media's length is unknown",
                     factor_text(*time.factor));
}

std::string cpu_clause(const Run& run) {
  double cpu_ms = 0;
  double wall_ms = 0;
  for (const ProcessResult& process : run.processes) {
    if (!process.cpu_ms) continue;
    cpu_ms += *process.cpu_ms * static_cast<double>(process.sample_count);
    wall_ms += process.duration_ms;
  }
  if (!run.pacing || wall_ms <= 0) return "";
  const double percent = 100 * cpu_ms / wall_ms;
  return fmt::format(", using {:.{}f}% of a CPU{}", percent, percent < 10 ? 1 : 0,
                     run.outcome.is_warned_of("idle_spinning") ? " (mostly in spinning)" : "");
}

Section states_section(const std::vector<StatePair>& states, bool shows_all) {
  constexpr std::size_t kMostShown = 6;
  if (states.empty()) return {};
  const auto shown =
      first_of(states, shows_all || states.size() <= kMostShown ? states.size() : kMostShown - 2);
  Table table{.rows = {{"output", "next input"}}, .text_columns = 2, .remarks = {""}};
  for (const auto& [output, input, reason] : shown) {
    table.rows.push_back({output, input});
    table.remarks.push_back(reason);
  }
  Section section{"states", {std::move(table)}};
  if (shown.size() < states.size()) {
    section.field("the rest", fmt::format("{}; --list-io and the report have them all",
                                          count_text(states.size() - shown.size(), "row")));
  }
  return section;
}

Section real_time_section(const Run& run) {
  if (!run.real_time) return {};
  const RealTime& time = *run.real_time;
  Section section{"real time"};
  if (!time.factor) {
    section.field("factor", "unknown: " + time.factor.reason);
    return section;
  }
  const std::string interval = time.factor_low
                                   ? fmt::format(" (95%: {} to {})", factor_text(*time.factor_low),
                                                 factor_text(time.factor_high.value()))
                                   : "";
  section.field(
      "factor",
      fmt::format("{}{}: {}", factor_text(*time.factor), interval,
                  *time.factor < 1 ? amount_text(1 / *time.factor) + " times as fast as the media"
                                   : "it does not keep up"),
      *time.factor < 1 ? Field::Style::kPlain : Field::Style::kAlert);
  section.field("media", fmt::format("{} for each {} ({})", time_text(time.media_ms.value()),
                                     run.generations.empty() ? "call" : "generation",
                                     time.source.value_or("")));
  if (!run.generations.empty()) return section;
  section.field(
      "tail",
      fmt::format(
          "a call uses {} of the time that it has at p99, and {} at most; {} of {} calls ran over",
          percent_text(time.p99_factor.value()), percent_text(time.max_factor.value()),
          time.late_calls.value(), run.latency.sample_count),
      time.late_calls.value() > 0 ? Field::Style::kAlert : Field::Style::kPlain);
  return section;
}

Section real_time_of_cases_section(const NamedCases& cases) {
  Table table{{{"", "factor", "p99", "media"}}};
  for (const auto& [name, one, run] : cases) {
    if (!run.real_time || !run.real_time->factor) continue;
    table.rows.push_back({name, factor_text(*run.real_time->factor),
                          text_or(run.real_time->p99_factor, factor_text),
                          text_or(run.real_time->media_ms, time_text)});
  }
  if (table.rows.size() == 1) return {};
  return {"real time (under 1 keeps up)", {std::move(table)}};
}

}  // namespace ort_runner
