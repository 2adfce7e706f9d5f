#include "rules/demand.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/elements.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostDomains = 4096;

// An empty list allows everything. Returns false if nothing is left.
template <class Key>
bool narrow(std::vector<Key>& keys, const std::vector<Key>& others) {
  if (keys.empty()) {
    keys = others;
  } else if (!others.empty()) {
    const std::set<Key> allowed(others.begin(), others.end());
    std::erase_if(keys, [&](const Key& key) { return !allowed.contains(key); });
    return !keys.empty();
  }
  return true;
}

}  // namespace

ValuePattern list_of(const std::vector<double>& values) {
  ValuePattern pattern;
  for (const double value : values) pattern.domains.push_back(exactly(value));
  return pattern;
}

std::optional<Domain> intersect(const Domain& a, const Domain& b) {
  Domain both{std::max(a.low, b.low), std::min(a.high, b.high), a.integers, a.words,
              a.whole || b.whole};
  if (both.whole) {
    both.low = std::ceil(both.low);
    both.high = std::floor(both.high);
  }
  if (both.low > both.high || !narrow(both.integers, b.integers) || !narrow(both.words, b.words)) {
    return std::nullopt;
  }
  const auto is_outside = [&](std::int64_t key) {
    return static_cast<double>(key) < both.low || static_cast<double>(key) > both.high;
  };
  if (std::erase_if(both.integers, is_outside) > 0 && both.integers.empty()) return std::nullopt;
  if (a.period > 0 || b.period > 0) both.period = to_integer(both.high - both.low + 1);
  return both;
}

std::optional<Domain> common_domain(const ValuePattern& pattern) {
  std::optional<Domain> common = Domain();
  for (const Domain& domain : pattern.domains) {
    if (common) common = intersect(*common, domain);
  }
  return common;
}

std::optional<ValuePattern> intersect(const ValuePattern& a, const ValuePattern& b) {
  if (a.domains.empty() || b.domains.empty()) return a.domains.empty() ? b : a;
  const auto is_uniform = [](const ValuePattern& p) { return p.domains.size() == 1; };
  const auto span = [&](const ValuePattern& p) {
    return is_uniform(p) ? 0
                         : static_cast<double>(p.stride) * static_cast<double>(p.domains.size());
  };
  ValuePattern both{.stride = std::min(a.stride, b.stride)};
  if (is_uniform(a) || is_uniform(b)) both.stride = is_uniform(a) ? b.stride : a.stride;
  const double count = std::max({span(a), span(b), static_cast<double>(both.stride)}) /
                       static_cast<double>(both.stride);
  if (count > kMostDomains) {
    const auto common = common_domain(b);
    return common && !is_uniform(b) ? intersect(a, {{*common}}) : std::nullopt;
  }
  for (std::int64_t i = 0; i < to_integer(count); ++i) {
    const auto at = [&](const ValuePattern& p) -> const Domain& {
      const double element = static_cast<double>(i) * static_cast<double>(both.stride);
      const auto position = static_cast<std::size_t>(element / static_cast<double>(p.stride));
      return p.domains[position % p.domains.size()];
    };
    auto domain = intersect(at(a), at(b));
    if (!domain) return std::nullopt;
    both.domains.push_back(std::move(*domain));
  }
  return both;
}

Domain before_arithmetic(Domain domain, double scale, double shift) {
  if (domain.whole) {
    domain.low = std::ceil(domain.low);
    domain.high = std::floor(domain.high);
  }
  domain.low = (domain.low - shift) / scale;
  domain.high = (domain.high - shift) / scale;
  if (scale < 0) std::swap(domain.low, domain.high);
  std::vector<std::int64_t> keys;
  for (const std::int64_t key : domain.integers) {
    const double source = (static_cast<double>(key) - shift) / scale;
    if (source == std::floor(source)) keys.push_back(to_integer(source));
  }
  domain.integers = std::move(keys);
  if (std::abs(scale) != 1 || shift != std::floor(shift)) domain.whole = false;
  if (scale != 1) domain.period = 0;
  return domain;
}

void add_demand(Demands& demands, Demand added) {
  const auto is_unknown = [](const Domain& d) {
    return is_nan(d.low) || is_nan(d.high) || d.low > d.high;
  };
  if (added.values.domains.empty() || added.values.stride < 1 ||
      std::ranges::any_of(added.values.domains, is_unknown))
    return;
  std::optional<Demand>& held = demands.at(static_cast<std::size_t>(added.strength));
  if (!held) {
    held = std::move(added);
    return;
  }
  auto both = intersect(held->values, added.values);
  if (!both) return;
  if (held->role == Role::kNone) held->role = added.role;
  if (*both == held->values) return;
  constexpr std::size_t kLongestReason = 100;
  if (*both == added.values) {
    held->why = std::move(added.why);
  } else if (held->why.size() < kLongestReason && held->why.find(added.why) == std::string::npos) {
    held->why += "; " + added.why;
  }
  held->values = std::move(*both);
}

}  // namespace ort_runner
