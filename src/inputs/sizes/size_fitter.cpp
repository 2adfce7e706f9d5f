#include "inputs/sizes/size_fitter.hpp"

#include <algorithm>

#include "formats/elements.hpp"
#include "inputs/sizes/working_memory.hpp"

namespace ort_runner {
namespace {

using enum Conflict::Kind;
using enum SizeOrigin;

// Nodes visited beyond one pass, which takes about a second at most.
constexpr std::size_t kWorkBudget = 4'000'000;
constexpr std::size_t kMostTrueBroadcasts = 3;
constexpr std::int64_t kNearSizes = 64;
constexpr std::int64_t kScannedSizes = 1024;
constexpr std::int64_t kLargestGuess = 1 << 20;
constexpr double kMostGuessedElements = 1 << 28;

bool is_free(const AxisVariable& variable) {
  return variable.is_movable() && variable.origin != kDerived && !variable.is_pinned;
}

bool guesses_too_much(const AxisTable& table) {
  std::map<std::size_t, double> elements;
  return std::ranges::any_of(table.slots(), [&](const AxisSlot& slot) {
    const AxisVariable& variable = table.variables()[slot.variable];
    double& count = elements.emplace(slot.input, 1).first->second;
    return (variable.origin == kGuessed || variable.origin == kRequired) &&
           (count *= static_cast<double>(variable.size)) > kMostGuessedElements;
  });
}

// A batch may change to match another batch, but never to make up for another kind of axis.
bool grows_a_batch(const AxisTable& before, const AxisTable& after) {
  std::int64_t largest = 1;
  for (const AxisVariable& variable : before.variables()) {
    if (variable.role == AxisRole::kBatch) largest = std::max(largest, variable.size);
  }
  return std::ranges::any_of(after.variables(), [&](const AxisVariable& variable) {
    return variable.role == AxisRole::kBatch && variable.size > largest;
  });
}

}  // namespace

std::int64_t round_off(std::int64_t size, const std::function<bool(std::int64_t)>& works) {
  std::int64_t tried = size;
  for (std::int64_t unit = 1024; unit > 1 && size % unit != 0 && size < kLargestGuess; unit /= 2) {
    const std::int64_t rounded = size - (size % unit) + unit;
    if (rounded > size + (size / 4) + 1 || std::exchange(tried, rounded) == rounded) continue;
    if (works(rounded)) return works(rounded + 1) ? size : rounded;
  }
  return size;
}

std::vector<std::vector<std::size_t>> groups_to_move(const AxisTable& table, std::uint64_t mask) {
  std::vector<std::size_t> inner;
  std::vector<std::size_t> leading;
  std::vector<std::size_t> every_inner;
  for (std::size_t i = table.variables().size(); i-- > 0;) {
    const AxisVariable& variable = table.variables()[i];
    if (!is_free(variable)) continue;
    if (!variable.is_leading) every_inner.push_back(i);
    if ((mask & AxisTable::bit(i)) != 0) (variable.is_leading ? leading : inner).push_back(i);
  }
  std::vector<std::vector<std::size_t>> groups;
  const auto add = [&](const std::vector<std::size_t>& group) {
    if (!group.empty() && groups.size() < 64 && std::ranges::count(groups, group) == 0) {
      groups.push_back(group);
    }
  };
  add(inner);
  for (const std::size_t one : inner) add({one});
  if (!inner.empty()) add(every_inner);
  for (const std::size_t one : leading) add({one});
  add(leading);
  inner.insert(inner.end(), leading.begin(), leading.end());
  add(inner);
  return groups;
}

std::optional<Conflict> SizeFitter::fit(AxisTable& table) {
  const AxisTable start = table;
  is_lenient_ = false;
  if (!climb(table)) return std::nullopt;
  // Growing a size that only broadcast may be what led to the conflict.
  table = start;
  return fit_leniently(table);
}

std::optional<Conflict> SizeFitter::fit_leniently(AxisTable& table) {
  is_lenient_ = true;
  return climb(table);
}

double SizeFitter::peak_bytes(const AxisTable& table) {
  describe_inputs(graph_, inputs_, table, steering_, inference_);
  inference_.run();
  return peak_tensor_bytes(graph_, inference_);
}

void SizeFitter::renew_budget() {
  work_limit_ = inference_.work() + graph_.nodes.size() + kWorkBudget;
}

void SizeFitter::tolerate(const Conflict& broadcast) {
  true_broadcasts_.insert(broadcast.place);
  is_lenient_ = true_broadcasts_.size() > kMostTrueBroadcasts;
}

bool SizeFitter::follow(AxisTable& table, const std::optional<Conflict>& left) {
  is_lenient_ = false;
  true_broadcasts_.clear();
  while (const auto conflict = first_conflict(table)) {
    if (left && conflict->place >= left->place) break;
    const bool is_tie = conflict->kind == kEqual || conflict->kind == kBroadcast;
    auto matched = is_tie ? match(table, *conflict, false) : std::nullopt;
    if (matched && !grows_a_batch(table, *matched)) {
      table = std::move(*matched);
    } else if (conflict->kind == kBroadcast) {
      tolerate(*conflict);
    } else {
      return false;
    }
  }
  return true;
}

std::optional<Conflict> SizeFitter::climb(AxisTable& table) {
  if (table.variables().empty()) return std::nullopt;
  renew_budget();
  true_broadcasts_.clear();
  moved_.clear();
  while (const auto conflict = first_conflict(table)) {
    if (auto cured = cure(table, *conflict)) {
      const std::string why = "another size failed: " + conflict_text(graph_, *conflict);
      for (std::size_t i = 0; i < cured->variables().size(); ++i) {
        const bool is_same =
            i < table.variables().size() && table.variables()[i].size == cured->variables()[i].size;
        if (!is_same) cured->variable(i).why = why;
      }
      table = std::move(*cured);
    } else if (conflict->kind == kBroadcast) {
      tolerate(*conflict);
    } else {
      return conflict;
    }
  }
  for (const Group& group : moved_) {
    const std::int64_t size = table.variables()[group[0]].size;
    if (std::ranges::any_of(group,
                            [&](std::size_t i) { return table.variables()[i].size != size; }))
      continue;
    const auto works = [&](std::int64_t other) {
      return has_budget() && !first_conflict(table.with(group, other));
    };
    table = table.with(group, round_off(size, works));
  }
  return std::nullopt;
}

std::optional<Conflict> SizeFitter::first_conflict(const AxisTable& table) {
  std::uint64_t movable = 0;
  for (std::size_t i = 0; i < table.variables().size(); ++i) {
    if (table.variables()[i].is_movable()) movable |= AxisTable::bit(i);
  }
  if (on_pass) on_pass();
  work_limit_ -= std::min(work_limit_, inputs_.size() + table.slots().size());
  describe_inputs(graph_, inputs_, table, steering_, inference_);
  return inference_.run([&](const Conflict& conflict) {
    if (conflict.kind != kBroadcast) return true;
    return !is_lenient_ && (conflict.got.variables & movable) != 0 &&
           !true_broadcasts_.contains(conflict.place);
  });
}

SizeFitter::Outcome SizeFitter::outcome(const AxisTable& table, const Conflict& conflict) {
  if (!has_budget() || guesses_too_much(table)) return Outcome::kShort;
  const auto now = first_conflict(table);
  if (!now || now->place > conflict.place) return Outcome::kCured;
  const auto is_below = [](const Conflict& c) { return c.got.value < c.wanted.value; };
  return now->place == conflict.place && is_below(*now) != is_below(conflict) ? Outcome::kOvershot
                                                                              : Outcome::kShort;
}

// Where one side of the conflict is an axis itself, gives it the other side's size.
std::optional<AxisTable> SizeFitter::match(const AxisTable& table, const Conflict& conflict,
                                           bool alone) {
  std::vector<std::pair<Quantity, Quantity>> sides{{conflict.got, conflict.wanted}};
  if (conflict.kind != kBroadcast) sides.emplace_back(conflict.wanted, conflict.got);
  if (conflict.got.value > conflict.wanted.value) std::ranges::reverse(sides);
  for (const auto& [axis, other] : sides) {
    if (axis.slot < 0) continue;
    const AxisSlot& slot = table.slots()[axis.slot];
    if (!table.variables()[slot.variable].is_movable()) continue;
    AxisTable changed = table;
    const std::size_t variable =
        alone ? changed.split(axis.slot, inputs_[slot.input].recipe.name) : slot.variable;
    const bool is_tie = conflict.kind == kEqual || conflict.kind == kBroadcast;
    // A size that is matched to one that depends on it is only one of many that fit.
    const bool is_required = is_tie && (alone || (other.variables & AxisTable::bit(variable)) == 0);
    changed.set(variable, to_integer(other.value), is_required ? kRequired : kGuessed,
                "another size failed: " + conflict_text(graph_, conflict));
    changed.derive();
    changed.variable(variable).is_pinned = is_tie && other.variables == 0;
    if (outcome(changed, conflict) == Outcome::kCured) return changed;
  }
  return std::nullopt;
}

std::optional<AxisTable> SizeFitter::cure(const AxisTable& table, const Conflict& conflict) {
  const bool is_broadcast = conflict.kind == kBroadcast;
  if (auto matched = match(table, conflict, false)) return matched;
  for (const Group& group : groups_to_move(
           table, conflict.got.variables | (is_broadcast ? 0 : conflict.wanted.variables))) {
    if (const auto size = size_for(table, group, conflict)) {
      if (std::ranges::count(moved_, group) == 0) moved_.push_back(group);
      return table.with(group, *size);
    }
  }
  // Exporters give one name to axes that must differ.
  return match(table, conflict, true);
}

std::optional<std::int64_t> SizeFitter::size_for(const AxisTable& table, const Group& group,
                                                 const Conflict& conflict) {
  const auto at = [&](std::int64_t size) {
    return has_budget() ? outcome(table.with(group, size), conflict) : Outcome::kShort;
  };
  const auto scan = [&](std::int64_t first, std::int64_t last) -> std::optional<std::int64_t> {
    for (std::int64_t size = first; size <= last && conflict.kind != kBroadcast; ++size) {
      if (at(size) == Outcome::kCured) return size;
    }
    return std::nullopt;
  };
  std::int64_t low = kLargestGuess;
  for (const std::size_t i : group) low = std::min(low, table.variables()[i].size);
  if (const auto size = scan(low + 1, low + kNearSizes)) return size;
  for (std::int64_t high = 2; high <= kLargestGuess; high *= 2) {
    if (high <= low) continue;
    Outcome found = at(high);
    if (found == Outcome::kShort) {
      low = high;
      continue;
    }
    while (high - low > 1) {
      const std::int64_t middle = (low + high) / 2;
      const Outcome there = at(middle);
      (there == Outcome::kShort ? low : high) = middle;
      if (there != Outcome::kShort) found = there;
    }
    if (found == Outcome::kCured) return high;
    break;
  }
  if (const auto size = scan(1, kScannedSizes)) return size;
  // An empty cache is a real case; an axis that is empty only to dodge a conflict is not.
  const bool is_sum =
      conflict.kind == kEqual && std::min(conflict.got.value, conflict.wanted.value) > 0;
  return is_sum && group.size() == 1 ? scan(0, 0) : std::nullopt;
}

}  // namespace ort_runner
