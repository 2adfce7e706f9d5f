// How demands pass through arithmetic and logic.
#include <algorithm>

#include "rules/uses.hpp"

namespace ort_runner {
namespace {

bool is_factor(const Demand& demand) {
  return demand.role == Role::kFactor || demand.role == Role::kWholeFactor;
}

template <class Change>
void pass_changed(Use& u, std::size_t input, Demand demand, Change change) {
  for (Domain& domain : demand.values.domains) domain = change(domain);
  pass_on(u, input, std::move(demand));
}

// Undoes arithmetic with the other operand, column by column where that one is a row of constants.
// undo(domain, constant) must be monotonic in the constant.
template <class Undo>
void undo_constant(Use& u, std::size_t input, Demand demand, Undo undo) {
  const Facts& other = u.in(1 - input);
  const std::size_t columns = other.elements.size();
  if (columns > 1 && other.size(-1).value == static_cast<double>(columns)) {
    const ValuePattern asked = std::exchange(demand.values, {});
    const bool lines_up = asked.stride == 1 && asked.domains.size() == columns;
    const Domain common = common_domain(asked).value_or(Domain());
    for (std::size_t i = 0; i < columns; ++i) {
      demand.values.domains.push_back(
          undo(lines_up ? asked.domains[i] : common, other.elements[i].value));
    }
    return pass_on(u, input, std::move(demand));
  }
  pass_changed(u, input, std::move(demand), [&](const Domain& domain) {
    if (!other.least.is_known() || !other.most.is_known()) return domain;
    Domain first = undo(domain, other.least.value);
    if (other.least.value == other.most.value) return first;
    return intersect(first, undo(domain, other.most.value)).value_or(exactly(kNotKnown));
  });
}

// Two inputs share a range of indices. In a difference, the second one gets none of it.
Domain share_of_indices(const Domain& domain, std::size_t input, double sign) {
  if (!domain.whole || !std::isfinite(domain.low)) return exactly(kNotKnown);
  if (sign < 0) return input == 0 ? domain : exactly(0);
  const auto half = [&](double bound) {
    return input == 0 ? std::ceil(bound / 2) : std::floor(bound / 2);
  };
  return {.low = half(domain.low), .high = half(domain.high), .whole = true};
}

void add(Use& u, std::size_t, const Demand& demand) {
  if (is_factor(demand)) return;
  const double sign = u.node().op == "Sub" ? -1 : 1;
  const auto is_variable = [&](std::size_t i) {
    return u.in(i).from_values && !u.in(i).most.is_known();
  };
  for (const std::size_t input : {0, 1}) {
    if (!u.in(input).from_values) continue;
    if (!is_variable(1 - input)) {
      undo_constant(u, input, demand, [&](const Domain& domain, double constant) {
        const Domain before = input == 0 ? before_arithmetic(domain, 1, sign * constant)
                                         : before_arithmetic(domain, sign, constant);
        // Only a need is reason enough for a count or a position below 0.
        const bool turns_negative = u.in(input).is_integer && domain.low >= 0 && before.high < 0;
        return turns_negative && demand.strength != Strength::kNeed ? exactly(kNotKnown) : before;
      });
      continue;
    }
    pass_changed(u, input, demand,
                 [&](const Domain& domain) { return share_of_indices(domain, input, sign); });
  }
}

void multiply(Use& u, std::size_t, const Demand& demand) {
  for (const std::size_t input : {0, 1}) {
    if (u.in(1 - input).from_values && !is_factor(demand)) {
      // Two inputs share a range of indices.
      pass_changed(u, input, demand, [](const Domain& domain) {
        const bool is_index = domain.whole && domain.low == 0 && domain.high >= 0;
        return indices_below(is_index ? std::floor(std::sqrt(domain.high)) + 1 : kNotKnown);
      });
    } else if (!u.in(1 - input).from_values) {
      undo_constant(u, input, demand, [](const Domain& domain, double factor) {
        return factor == 0 ? Domain() : before_arithmetic(domain, factor, 0);
      });
    }
  }
}

// A size may be set by what a constant is divided by.
void pass_to_divisor(Use& u, std::size_t input, const Demand& demand, double dividend) {
  if (demand.role != Role::kSize || u.in(input).is_integer) return;
  pass_changed(u, input, demand, [&](const Domain& domain) {
    return exactly(domain.low == domain.high && domain.low > 0 ? dividend / domain.low : kNotKnown);
  });
}

void divide(Use& u, std::size_t, const Demand& demand) {
  if (u.in(1).from_values) return pass_to_divisor(u, 1, demand, u.in(0).scalar().value);
  undo_constant(u, 0, demand, [&](const Domain& domain, double divisor) -> Domain {
    if (!u.in(0).is_integer || divisor < 1) return before_arithmetic(domain, 1 / divisor, 0);
    return {.low = std::ceil(domain.low) * divisor,
            .high = ((std::floor(domain.high) + 1) * divisor) - 1,
            .whole = true};
  });
}

// A bound that the operator enforces by itself is no longer asked for.
void clip(Use& u, std::size_t, const Demand& demand) {
  const double floor =
      u.has(1) ? u.in(1).scalar().value : u.number("min", u.node().op == "Relu" ? 0 : kNotKnown);
  pass_changed(u, 0, demand, [&](Domain domain) {
    if (floor > 0 && demand.role == Role::kAmount) domain.low = -kUnbounded;
    return domain;
  });
}

void pass_to_all(Use& u, std::size_t, const Demand& demand) {
  for (std::size_t i = u.node().op == "Where" ? 1 : 0; i < u.input_count(); ++i) {
    pass_on(u, i, demand);
  }
}

// Whether the demand is for true or for false.
std::optional<bool> truth_of(const Demand& demand) {
  const auto domain = common_domain(demand.values);
  if (!domain || (domain->low <= 0 && domain->high >= 1)) return std::nullopt;
  return domain->low > 0;
}

void equal(Use& u, std::size_t, const Demand& demand) {
  const auto truth = truth_of(demand);
  for (const std::size_t input : {0, 1}) {
    const Facts& other = u.in(1 - input);
    if (!truth || other.from_values) continue;
    Domain match = exactly(other.most.value);
    if (other.literal != nullptr && !other.literal->strings.empty())
      match = {.words = other.literal->strings};
    if (*truth || demand.role == Role::kAnyCondition) {
      u.wish(input, match, "is compared with this value", demand.role);
    } else if (demand.role == Role::kCondition) {
      u.wish(input, match.words.empty() ? exactly(other.most.value + 1) : Domain(), demand.why,
             demand.role);
    } else {
      u.hint(input, exactly(other.most.value + 1), demand.why);
    }
  }
}

void compare(Use& u, std::size_t, const Demand& demand) {
  const auto truth = truth_of(demand);
  for (const std::size_t input : {0, 1}) {
    const Facts& other = u.in(1 - input);
    if (!truth || other.from_values || other.count().value != 1) continue;
    const double bound = other.scalar().value;
    const bool is_above = (u.node().op.starts_with("Greater") == (input == 0)) == *truth;
    const bool may_equal = u.node().op.ends_with("OrEqual") == *truth;
    const double whole_gap = may_equal ? 0 : 1;
    const double gap = u.in(input).is_integer ? whole_gap : 0.01 * std::max(std::abs(bound), 0.1);
    u.wish(input, is_above ? from(bound + gap) : Domain{-kUnbounded, bound - gap}, demand.why,
           demand.role);
  }
}

void count_up(Use& u, std::size_t, const Demand& demand) {
  const auto domain = common_domain(demand.values);
  if (!domain || demand.strength != Strength::kNeed || !std::isfinite(domain->high)) return;
  const bool is_range = u.node().op == "Range";
  if (is_range) u.need(0, *domain, demand.why);
  u.need(is_range ? 1 : 0, {-kUnbounded, domain->high + 1}, "counts up to what " + demand.why);
}

constexpr auto kArithmeticCarries = std::to_array<CarryRule>({
    {"Add Sub", add},
    {"Mul", multiply},
    {"Div", divide},
    {"Reciprocal",
     [](Use& u, std::size_t, const Demand& demand) { pass_to_divisor(u, 0, demand, 1); }},
    {"Neg",
     [](Use& u, std::size_t, const Demand& demand) {
       pass_changed(u, 0, demand,
                    [](const Domain& domain) { return before_arithmetic(domain, -1, 0); });
     }},
    {"Not",
     [](Use& u, std::size_t, const Demand& demand) {
       if (const auto truth = truth_of(demand)) {
         u.ask(0, {{{exactly(*truth ? 0 : 1)}}, demand.why, demand.strength, demand.role});
       }
     }},
    {"Abs Floor Ceil Round Mod",
     [](Use& u, std::size_t, const Demand& demand) { pass_on(u, 0, demand); }},
    {"Clip Relu", clip},
    {"Min Max And Or Where", pass_to_all},
    {"Equal", equal},
    {"Greater GreaterOrEqual Less LessOrEqual", compare},
    {"ReduceSum",
     [](Use& u, std::size_t, const Demand& demand) {
       if (demand.role == Role::kAmount) u.wish(0, exactly(1), "a mask, whose sum " + demand.why);
     }},
    {"Range $Iteration", count_up},
});

}  // namespace

std::span<const CarryRule> arithmetic_carry_rules() { return kArithmeticCarries; }

}  // namespace ort_runner
