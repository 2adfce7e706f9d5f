#include "inputs/plan/value_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/elements.hpp"
#include "inputs/data/generate.hpp"

namespace ort_runner {
namespace {

bool is_listed(const Domain& domain) { return !domain.integers.empty() || !domain.words.empty(); }
bool is_float(ElementType type) { return element_kind(type) == ElementKind::kFloat; }

Domain all_values_of(ElementType type) {
  if (type == ElementType::kString) return {};
  return {.low = least_value(type), .high = greatest_value(type), .whole = !is_float(type)};
}

// An index gets its whole range. Everything else stays as near to the plain fill as it may.
Domain made_finite(Domain domain, ElementType type) {
  if (is_listed(domain) || domain.low == domain.high || domain.period > 0) return domain;
  const bool has_low = std::isfinite(domain.low);
  const bool has_high = std::isfinite(domain.high);
  if (type == ElementType::kString && !has_low && !has_high) return domain;
  domain.whole = domain.whole || !is_float(type);
  const double width = domain.whole ? kDefaultIntFillMax : 1;
  if (domain.high < 0 || (domain.high == 0 && !domain.whole)) {
    domain.low = std::max(domain.low, domain.high - width);
    return domain;
  }
  domain.low = std::max(domain.low, 0.0);
  if (domain.whole && has_low && has_high) return domain;
  domain.high = std::min(domain.high, domain.low < width ? width : domain.low + width);
  return domain;
}

std::string domain_text(const Domain& domain) {
  std::vector<std::string> keys;
  keys.reserve(domain.words.size() + domain.integers.size());
  for (const std::string& word : domain.words) keys.push_back(fmt::format("'{}'", word));
  for (const std::int64_t key : domain.integers) keys.push_back(std::to_string(key));
  if (keys.size() > 3) return fmt::format("one of {} values", keys.size());
  if (!keys.empty()) return fmt::format("{}", fmt::join(keys, " or "));
  // Adding zero turns -0 into 0.
  if (domain.low == domain.high) return fmt::format("{}", domain.low + 0.0);
  if (!std::isfinite(domain.low)) return "random words";
  if (!domain.whole) return fmt::format("random in [{:g}, {:g})", domain.low + 0.0, domain.high);
  return fmt::format("{}..{}{}", to_integer(domain.low), to_integer(domain.high),
                     domain.period > 0 ? " in order" : "");
}

std::string pattern_text(const ValuePattern& pattern, const Shape& shape) {
  std::vector<std::string> parts;
  parts.reserve(pattern.domains.size());
  for (const Domain& domain : pattern.domains) parts.push_back(domain_text(domain));
  if (parts.size() > 1) return fmt::format("[{}]", list_text(parts));
  const bool is_repeated = is_exact(pattern) && pattern.domains[0].period <= 1 && shape.size() > 1;
  return (is_repeated ? "all " : "") + parts.at(0);
}

// Whether a need leaves so much open that a mere hint should not close it.
bool is_wide_index(const ValuePattern& pattern) {
  return std::ranges::any_of(pattern.domains, [](const Domain& d) {
    return is_listed(d) || (d.low == 0 && std::isfinite(d.high) && d.high > 1);
  });
}

// A length beyond the data would hide that the data is too short for the model.
bool is_too_short(const Demand& length, const Demand& need) {
  return need.role == Role::kAmount && !is_exact(need.values) &&
         length.values.domains.front().low < need.values.domains.front().low;
}

// The plain fill stays where it meets the need anyway.
void keep_within(const Demand& need, PlannedInput& input) {
  PlannedInput narrowed = input;
  if (!set_values(need.values, need.why, narrowed)) return;
  const bool is_plain =
      narrowed.recipe.values == ValuePattern{{made_finite({}, input.recipe.type)}};
  if (!is_plain || (need.values.domains.front().whole && is_wide_index(need.values))) {
    input = std::move(narrowed);
  }
}

// A map's first domain lists its keys, and the second is for its values.
void choose_keys(const std::optional<Demand>& need, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  const Domain keys = need ? need->values.domains.front() : Domain();
  const auto count = std::max<std::size_t>({keys.words.size(), keys.integers.size(), 1});
  recipe.shape = {static_cast<std::int64_t>(count)};
  recipe.values.domains.insert(recipe.values.domains.begin(), keys);
  input.reason += fmt::format("; {}{}", count_text(count, "key"), need ? ": " + need->why : "");
}

bool leaves_size_open(const Demands& demands) {
  const auto& [need, wish, hint] = demands;
  return !wish && ((need && need->role == Role::kSize) || (hint && hint->role == Role::kSize));
}

bool resize_plausibly(const ValuePattern& allowed, const std::vector<PlannedInput>& all,
                      PlannedInput& input) {
  if (!is_exact(allowed) || allowed.domains.size() != 1) return false;
  const auto plausible = plausible_resize(input.recipe, allowed.domains.front().low, all);
  return plausible && set_values(plausible->values, plausible->why, input);
}

bool asks_for_factor(const Demand& hint) {
  return hint.role == Role::kFactor || hint.role == Role::kWholeFactor;
}

std::optional<Demand> hinted_values(const std::optional<Demand>& hint, const ValuePattern& allowed,
                                    const InputRecipe& input,
                                    const std::vector<PlannedInput>& all) {
  if (!hint) return std::nullopt;
  const bool is_in_order = hint->values.domains.front().period > 0;
  if (!is_in_order && is_wide_index(allowed)) return std::nullopt;
  return asks_for_factor(*hint) && !is_exact(hint->values) ? factor_for(input, hint->role, all)
                                                           : hint;
}

}  // namespace

bool is_exact(const ValuePattern& pattern) {
  return !pattern.domains.empty() && std::ranges::all_of(pattern.domains, [](const Domain& d) {
    return is_listed(d) ? d.integers.size() + d.words.size() == 1 : d.low == d.high || d.period > 0;
  });
}

void fill_plainly(const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  recipe.fill = settings.fill.value_or(Fill::kRandom);
  recipe.seed = settings.seed;
  if (recipe.fill != Fill::kRandom) {
    input.reason = recipe.fill == Fill::kOnes ? "all 1 (--fill ones)" : "all 0 (--fill zeros)";
  } else if (recipe.type == ElementType::kString) {
    input.reason = "random words";
  } else if (is_float(recipe.type)) {
    input.reason = "random in [0, 1)";
  } else {
    recipe.int_max =
        std::min(settings.int_fill_max.value_or(kDefaultIntFillMax), largest_integer(recipe.type));
    input.reason = fmt::format("random in 0..{}", recipe.int_max);
    if (settings.int_fill_max) input.reason += " (--int-fill-max)";
  }
  if (settings.fill == Fill::kRandom && !contains(input.reason, "(--"))
    input.reason += " (--fill random)";
}

bool set_values(ValuePattern pattern, std::string_view why, PlannedInput& input) {
  const ElementType type = input.recipe.type;
  for (Domain& domain : pattern.domains) {
    const auto held = intersect(domain, all_values_of(type));
    if (!held) return false;
    if (!is_listed(domain) && type != ElementType::kString) {
      // Narrowing to the type first would make every range look bounded.
      domain = intersect(made_finite(domain, type), all_values_of(type)).value_or(*held);
    } else {
      domain = made_finite(*held, type);
    }
  }
  if (std::ranges::count(pattern.domains, pattern.domains.front()) == std::ssize(pattern.domains)) {
    pattern = {{pattern.domains.front()}};
  }
  input.reason = fmt::format("{}: {}", pattern_text(pattern, input.recipe.shape), why);
  input.recipe.values = std::move(pattern);
  return true;
}

Role choose_values(const Demands& demands, const std::vector<PlannedInput>& all,
                   PlannedInput& input) {
  const auto& [need, wish, hint] = demands;
  const InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) {
    choose_keys(need, input);
    return Role::kNone;
  }
  const ValuePattern allowed = need ? need->values : ValuePattern();
  const auto adopt = [&](const std::optional<Demand>& preferred) {
    const auto both = preferred ? intersect(allowed, preferred->values) : std::nullopt;
    return both && set_values(*both, preferred->why, input);
  };
  if (adopt(cache_switch(recipe, all))) return Role::kCondition;
  if (wish && wish->role != Role::kCondition && adopt(length_near(recipe, *wish, all)))
    return wish->role;

  input.guesses_a_size = leaves_size_open(demands) && !axis_described_by(recipe, all);
  if (input.guesses_a_size && resize_plausibly(allowed, all, input)) return Role::kNone;

  auto convention = convention_for(recipe, all);
  if (convention) convention->why += ", going by its name";
  const bool is_settled = is_exact(allowed);
  if (convention && need && is_too_short(*convention, *need) && axis_described_by(recipe, all) &&
      set_values(convention->values, convention->why, input)) {
    input.values_guessed = true;
    return Role::kNone;
  }
  if (adopt(wish)) return wish->role;
  const bool is_relative_length = hint && asks_for_factor(*hint) && is_exact(hint->values) &&
                                  is_float(recipe.type) && axis_described_by(recipe, all);
  if (is_relative_length && adopt(hint)) return Role::kNone;
  if (!is_settled && adopt(convention)) {
    input.values_guessed = true;
    return Role::kNone;
  }
  if (!is_settled && adopt(hinted_values(hint, allowed, recipe, all))) return Role::kNone;

  if (need) keep_within(*need, input);
  return Role::kNone;
}

}  // namespace ort_runner
