#include "analysis/comparing/memory_change.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

std::optional<MemoryChange> change_in_figure(Memory before, Memory after, const auto& figure_of) {
  // An earlier release read only one call's peak, so the other run is held to the same.
  if (!before.working_set.all_calls_peak_bytes || !after.working_set.all_calls_peak_bytes)
    before.working_set.all_calls_peak_bytes = after.working_set.all_calls_peak_bytes = {};
  const auto from = figure_of(before);
  const auto to = figure_of(after);
  return from && to ? std::optional(MemoryChange{*from, *to}) : std::nullopt;
}

}  // namespace

bool MemoryChange::exceeds(double share) const {
  return after > before + kLeastMemoryChange &&
         static_cast<double>(after) > static_cast<double>(before) * (1 + share);
}

bool MemoryChange::is_notable_growth() const {
  constexpr double kNotableShare = 0.1;
  return exceeds(kNotableShare);
}

std::string MemoryChange::text() const {
  return fmt::format("from {} to {}", memory_text(before), memory_text(after));
}

std::optional<MemoryChange> change_of_model_bytes(const Run& baseline, const Run& rival) {
  return change_in_figure(baseline.memory, rival.memory,
                          [](const Memory& memory) { return memory.model_bytes(); });
}

std::optional<MemoryChange> change_of_largest_need(const Run& baseline, const Run& rival) {
  return change_in_figure(baseline.memory, rival.memory,
                          [](const Memory& memory) { return memory.largest_need(); });
}

}  // namespace ort_runner
