#include "analysis/comparing/memory_change.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/run/memory_need.hpp"
#include "analysis/statistics/ratio.hpp"

namespace ort_runner {
namespace {

constexpr double kNotableMemoryShare = 0.1;

// By the need, or by the largest need if only that has grown too much.
Growth growth_between(const Memory& before, const Memory& after, double allowed) {
  Growth growth{.change = {before.model_bytes().value(), after.model_bytes().value()}};
  const auto from = before.largest_need();
  const auto to = after.largest_need();
  if (!growth.change.exceeds(allowed) && from && to && MemoryChange{*from, *to}.exceeds(allowed))
    growth = {.change = {*from, *to}, .is_of_largest_need = true};
  if (growth.change.exceeds(allowed)) growth.outcome = GateOutcome::kFailed;
  return growth;
}

Memory of_one_call(Memory memory) {
  memory.working_set.all_calls_peak_bytes = {};
  return memory;
}

// The need of the timed process in which it was lowest.
std::uint64_t lowest_need(const Run& run) {
  std::uint64_t lowest = run.memory.model_bytes().value();
  const std::uint64_t runtime = run.memory.runtime_bytes.value_or(0);
  for (const ProcessResult& process : run.processes) {
    if (const auto whole = process.footprint_bytes; whole && *whole > runtime)
      lowest = std::min(lowest, *whole - runtime);
  }
  return lowest;
}

// For runs whose single calls take the same. What piles up differs between the processes of one
// model, so a higher need is growth only if their ranges part.
Growth growth_of_piles(const Run& baseline, const Run& rival, double allowed) {
  // Halfway to a doubling, which must not pass even where the ranges overlap.
  constexpr double kSuspectShare = 0.5;
  Growth growth{
      .change = {baseline.memory.model_bytes().value(), rival.memory.model_bytes().value()}};
  if (!growth.change.exceeds(allowed)) return growth;
  const MemoryChange gap{growth.change.before, lowest_need(rival)};
  const bool have_parted = gap.exceeds(allowed);
  const bool has_shifted = growth.change.exceeds(kSuspectShare) &&
                           MemoryChange{lowest_need(baseline), lowest_need(rival)}.exceeds(allowed);
  // A few short processes can all miss the high needs that a gate's longer ones reach.
  if (have_parted && gap.exceeds(kSuspectShare) &&
      std::min(baseline.processes.size(), rival.processes.size()) >= kFewestForSpread) {
    growth.outcome = GateOutcome::kFailed;
  } else if (have_parted || has_shifted) {
    growth.outcome = GateOutcome::kNotSettled;
    growth.remark =
        "one call has not grown, and without an arena the need differs from process to process. "
        "Record both again with this gate, or with a higher --repeat";
  } else {
    growth.remark = "one call has not grown, and the needs of their processes overlap";
  }
  return growth;
}

}  // namespace

bool MemoryChange::exceeds(double share) const {
  return after > before + kLeastMemoryChange &&
         static_cast<double>(after) > static_cast<double>(before) * (1 + share);
}

bool MemoryChange::is_notable_growth() const { return exceeds(kNotableMemoryShare); }

std::string MemoryChange::text() const {
  return fmt::format("from {} to {}", memory_text(before), memory_text(after));
}

std::optional<Growth> judge_growth(const Run& baseline, const Run& rival, double allowed) {
  if (!baseline.memory.model_bytes() || !rival.memory.model_bytes()) return std::nullopt;
  const bool both_pile_up =
      !runs_in_an_arena(baseline.config.asked) && !runs_in_an_arena(rival.config.asked);
  const bool lacks_a_need = has_only_one_calls_peak(baseline) || has_only_one_calls_peak(rival);
  const Memory before = of_one_call(baseline.memory);
  const Memory after = of_one_call(rival.memory);
  if ((!both_pile_up && !lacks_a_need) || !before.model_bytes() || !after.model_bytes())
    return growth_between(baseline.memory, rival.memory, allowed);

  // One call from a trimmed heap takes the same in every process.
  Growth growth = growth_between(before, after, allowed);
  growth.is_of_one_call = true;
  // An arena holds more than one call takes without it, so that may be no growth.
  const bool is_like_with_like = both_pile_up || runs_in_an_arena(baseline.config.asked);
  if (growth.outcome == GateOutcome::kFailed && is_like_with_like) return growth;
  if (!lacks_a_need) return growth_of_piles(baseline, rival, allowed);
  growth.outcome = GateOutcome::kNotSettled;
  growth.remark = kOneCallReason;
  return growth;
}

std::optional<MemoryChange> change_of_need(const Run& baseline, const Run& rival) {
  const auto growth = judge_growth(baseline, rival, kNotableMemoryShare);
  if (!growth || has_only_one_calls_peak(baseline) != has_only_one_calls_peak(rival))
    return std::nullopt;
  const MemoryChange change{baseline.memory.model_bytes().value(),
                            rival.memory.model_bytes().value()};
  const bool may_be_chance = change.is_notable_growth() && growth->outcome != GateOutcome::kFailed;
  return may_be_chance ? std::nullopt : std::optional(change);
}

}  // namespace ort_runner
