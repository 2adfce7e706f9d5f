#include "inputs/sizes/real_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ort_runner {
namespace {

// A size this many times below that of its role is a toy.
constexpr std::int64_t kToyFactor = 4;
constexpr std::int64_t kLongestPeriod = 1024;

}  // namespace

bool SizeGrower::is_open(std::size_t variable) const {
  return table_.variables()[variable].is_unchosen();
}

std::int64_t SizeGrower::size_of(const Group& group) const {
  std::int64_t size = 1;
  for (const std::size_t i : group) size = std::max(size, table_.variables()[i].size);
  return size;
}

const RoleFacts& SizeGrower::role_of(const Group& group) const {
  return role_facts(table_.variables()[group.front()].role);
}

std::vector<SizeGrower::Group> SizeGrower::open_by_role() const {
  std::vector<Group> groups(kAxisRoles.size());
  for (std::size_t i = 0; i < table_.variables().size(); ++i) {
    const AxisRole role = table_.variables()[i].role;
    if (is_open(i) && role_facts(role).size > 1)
      groups[static_cast<std::size_t>(role)].push_back(i);
  }
  std::erase(groups, Group());
  return groups;
}

std::optional<AxisTable> SizeGrower::tried(const std::vector<SizeWish>& wishes, SizeOrigin origin) {
  AxisTable changed = table_;
  for (const auto& [variable, size, why] : wishes) changed.set(variable, size, origin, why);
  changed.derive();
  return fitter_.follow(changed, left_) ? std::optional(std::move(changed)) : std::nullopt;
}

std::optional<AxisTable> SizeGrower::tried(const Group& group, std::int64_t size) {
  if (!fitter_.has_budget()) return std::nullopt;
  const RoleFacts& role = role_of(group);
  const std::string why = fmt::format(
      "{}typical of {}", size == role.size ? "" : "a size that fits, near what is ", role.noun);
  std::vector<SizeWish> wishes;
  wishes.reserve(group.size());
  for (const std::size_t i : group) wishes.push_back({i, size, why});
  return tried(wishes, SizeOrigin::kTypical);
}

bool SizeGrower::take(std::optional<AxisTable> table) {
  if (table) table_ = std::move(*table);
  return table.has_value();
}

void SizeGrower::take_stated(const std::vector<SizeWish>& wishes) {
  fitter_.renew_budget();
  std::vector<SizeWish> open = wishes;
  std::erase_if(open, [&](const SizeWish& wish) { return !is_open(wish.variable); });
  if (open.empty() || take(tried(open, SizeOrigin::kStated))) return;
  for (const SizeWish& wish : open) {
    if (fitter_.has_budget() && is_open(wish.variable)) take(tried({wish}, SizeOrigin::kStated));
  }
}

std::optional<AxisTable> SizeGrower::near_typical(const Group& group) {
  const std::int64_t least = size_of(group);
  const std::int64_t wanted = std::max(role_of(group).size, least);
  if (auto table = tried(group, wanted); table || wanted == least) return table;
  // The sizes that fit are often multiples of the least, or follow it at even steps.
  const auto in_steps_of = [&](std::int64_t step) {
    const std::int64_t size = least + ((wanted - least + (step / 2)) / step * step);
    return size != wanted && size != least ? tried(group, size) : std::nullopt;
  };
  if (auto table = in_steps_of(least)) return table;
  for (std::int64_t step = 1; least > 1 && step <= std::min(least, kLongestPeriod); ++step) {
    if (tried(group, least + step)) return in_steps_of(step);
  }
  return std::nullopt;
}

std::optional<AxisTable> SizeGrower::below_typical(const Group& group) {
  const std::int64_t least = size_of(group);
  std::int64_t refused = role_of(group).size;
  for (auto size = kCommonSizes.rbegin(); size != kCommonSizes.rend() && *size >= least; ++size) {
    if (*size >= refused) continue;
    auto table = tried(group, *size);
    if (!table) {
      refused = *size;
      continue;
    }
    // A table of positions ends at any length, whereas images come in common sizes.
    for (std::int64_t fits = *size; role_of(group).is_sequence && refused - fits > 1;) {
      const std::int64_t middle = (fits + refused) / 2;
      auto longer = tried(group, middle);
      (longer ? fits : refused) = middle;
      if (longer) table = std::move(longer);
    }
    // So narrow a range is one chunk and the samples that no window reads.
    if (role_of(group).is_sequence && least > 1 && refused <= 2 * least) return std::nullopt;
    return table;
  }
  return std::nullopt;
}

bool SizeGrower::has_room(const AxisTable& table) {
  return fitter_.peak_bytes(table) <= most_bytes_;
}

std::optional<AxisTable> SizeGrower::within_room(const Group& group) {
  const RoleFacts& role = role_of(group);
  const std::int64_t least = size_of(group);
  for (auto size = kCommonSizes.rbegin(); size != kCommonSizes.rend() && *size > least; ++size) {
    auto table = *size < role.size ? tried(group, *size) : std::nullopt;
    if (!table || !has_room(*table)) continue;
    for (const std::size_t i : group) {
      table->variable(i).is_cut = true;
      table->variable(i).why = fmt::format(
          "cut to fit in memory, from the {} that is typical of {}", role.size, role.noun);
    }
    return table;
  }
  return std::nullopt;
}

// False if the graph accepts no larger size for the whole group.
bool SizeGrower::grow(const Group& group, std::optional<AxisTable> grown) {
  if (!grown) return false;
  take(has_room(*grown) ? std::move(grown) : within_room(group));
  return true;
}

void SizeGrower::take_typical(double room_bytes) {
  if (open_by_role().empty()) return;
  most_bytes_ = fitter_.peak_bytes(table_) + room_bytes;
  fitter_.renew_budget();
  // One side of an image may be free while the other is bounded, as in a line of text.
  for (const auto step : {&SizeGrower::near_typical, &SizeGrower::below_typical}) {
    for (Group group : open_by_role()) {
      std::erase_if(group, [&](std::size_t i) { return !is_open(i); });
      if (group.empty() || grow(group, (this->*step)(group)) || group.size() == 1) continue;
      for (const std::size_t i : group) {
        if (is_open(i)) grow({i}, (this->*step)({i}));
      }
    }
  }
}

std::vector<std::int64_t> SizeGrower::largest_toys() {
  fitter_.renew_budget();
  std::vector<std::int64_t> largest;
  largest.reserve(table_.variables().size());
  for (const AxisVariable& variable : table_.variables()) {
    largest.push_back(role_facts(variable.role).size / kToyFactor);
  }
  const auto can_grow = [&](const Group& group) {
    // The graph is asked only where it has already refused a size.
    return size_of(group) == 1 || tried(group, size_of(group) * kToyFactor) || near_typical(group);
  };
  for (Group group : open_by_role()) {
    std::erase_if(group, [&](std::size_t i) { return size_of({i}) > largest[i]; });
    if (group.empty() || can_grow(group)) continue;
    for (const std::size_t i : group) {
      if (group.size() == 1 || !can_grow({i})) largest[i] = 0;
    }
  }
  return largest;
}

}  // namespace ort_runner
