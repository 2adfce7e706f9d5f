// What standard operators ask of their operands: indices, lengths, domains, keys and conditions.
#include <fmt/format.h>

#include "rules/uses.hpp"

namespace ort_runner {
namespace {

void index_along(Use& u, std::size_t input, double axis) {
  const double size = u.in(0).size(axis).value;
  const bool is_table = u.in(0).axis(axis) == 0;
  u.need(input, indices_below(size),
         is_table ? fmt::format("indexes a table of {} {}", size, size == 1 ? "row" : "rows")
                  : fmt::format("indexes an axis of size {}", size));
}

void index_nd(Use& u) {
  Demand columns{.why = "each column indexes one axis of a tensor"};
  for (std::size_t i = 0; static_cast<double>(i) < u.in(1).size(-1).value && i < u.in(0).rank();
       ++i) {
    columns.values.domains.push_back(
        indices_below(u.in(0).size(u.number("batch_dims", 0) + static_cast<double>(i)).value));
  }
  u.ask(1, std::move(columns));
}

void lengths(Use& u, std::size_t input, double axis) {
  const double steps = u.in(0).size(axis).value;
  const std::string why = fmt::format("is the length of a sequence of {}", steps);
  u.need(input, {.low = 1, .high = steps, .whole = true}, why, Role::kAmount);
  u.wish(input, exactly(steps), why);
}

void divisor(Use& u, std::size_t input) {
  u.need(input, from(0.25), "is a divisor", Role::kAmount);
}

void keys(Use& u, std::initializer_list<const char*> attributes, const char* why) {
  for (const char* name : attributes) {
    const Literal* list = u.attribute(name);
    if (list == nullptr || (list->strings.empty() && list->numbers.empty())) continue;
    if (!list->strings.empty() && !u.in(0).is_text) continue;
    Domain domain{.integers = list->integers, .words = list->strings};
    for (const double key : list->is_integer ? std::vector<double>() : list->numbers) {
      if (key == std::floor(key) && std::abs(key) < 0x1p53) {
        domain.integers.push_back(static_cast<std::int64_t>(key));
      }
    }
    if (domain == Domain()) domain = exactly(list->numbers.front());
    return u.need(0, std::move(domain), why);
  }
}

void choose_branch(Use& u) {
  const double then_cost = u.number("then_cost", 0);
  const double else_cost = u.number("else_cost", 0);
  if (then_cost <= 2 * else_cost && else_cost <= 2 * then_cost) {
    return u.wish(0, exactly(then_cost >= 0.8 * else_cost ? 1 : 0), "picks a branch of an If",
                  Role::kAnyCondition);
  }
  u.wish(0, exactly(then_cost > else_cost ? 1 : 0), "picks the heavier branch of an If",
         Role::kCondition);
}

// The classes of a one-hot encoding that is made by comparing a value with each of them.
std::optional<Domain> classes_in(const Facts& row, const Facts& compared) {
  const double count = row.count().value;
  const double span = row.most.value - row.least.value + 1;
  if (span > 1 && span <= count) {
    return Domain{.low = row.least.value, .high = row.most.value, .whole = true};
  }
  // The values of a long row are not read, but its shape gives it away.
  const bool is_spread = compared.is_integer && compared.size(-1).is_fixed_at(1) &&
                         count > kMostKeptIntegers && row.size(-1).value == count;
  return is_spread && is_nan(span) ? std::optional(indices_below(count)) : std::nullopt;
}

void equal(Use& u) {
  for (const std::size_t input : {0, 1}) {
    const Facts& other = u.in(1 - input);
    if (other.from_values) continue;
    const double value = other.most.value;
    if (other.literal != nullptr && !other.literal->strings.empty()) {
      u.hint(input, {.words = other.literal->strings}, "is compared with this value");
    } else if (u.in(input).count().value == 1 && other.count().value == 1) {
      u.hint(input, exactly(value), "is compared with this value");
    } else if (const auto classes = classes_in(other, u.in(input))) {
      u.hint(input, *classes, "is compared with each of these classes");
    } else if (value > kDefaultIntFillMax || value < 0) {
      u.hint(input, {.low = value, .high = value + 1, .whole = true},
             fmt::format("is compared with {}", value));
    }
  }
}

// A length becomes a mask by a comparison with 0, 1, 2, ...
void compare(Use& u) {
  for (const std::size_t input : {0, 1}) {
    const Facts& positions = u.in(1 - input);
    const bool is_run =
        positions.rank() > 0 && positions.least.value == 0 &&
        (positions.most.variables != 0 || positions.most.value + 1 == positions.count().value);
    if (positions.from_values || !is_run || (positions.most.is_fixed_at(0))) continue;
    const bool is_greater = u.node().op.starts_with("Greater") == (input == 0);
    const bool is_exclusive = is_greater != u.node().op.ends_with("OrEqual");
    const double steps = positions.most.value + 1;
    u.wish(input, exactly(is_exclusive ? steps : steps - 1),
           fmt::format("is the length of a sequence of {}", steps));
  }
}

void multiply(Use& u) {
  for (const std::size_t input : {0, 1}) {
    const Facts& other = u.in(1 - input);
    if (!other.from_values && other.hides_scores()) {
      u.wish(input, exactly(0), "is an attention mask");
    }
    if (other.from_values) u.hint(input, {}, "scales other data", Role::kFactor);
    const bool is_size = !other.from_values && other.scalar().variables != 0;
    const Facts& own = u.in(input);
    if (is_size && !own.is_integer && own.rank() <= 2 &&
        (own.rank() < 2 || own.size(1).is_fixed_at(1))) {
      u.hint(input, exactly(1), "multiplies a size, as a relative length does", Role::kFactor);
    }
  }
}

void where(Use& u) {
  if (u.in(1).hides_scores()) u.wish(0, exactly(0), "is an attention mask");
  if (u.in(2).hides_scores()) u.wish(0, exactly(1), "is an attention mask");
}

void quantize(Use& u) {
  u.need(1, from(0.25), "is a quantisation scale");
  u.hint(2, exactly(0), "is a zero point");
}

void power(Use& u) {
  const double exponent = u.in(1).scalar().value;
  if (exponent < 0) divisor(u, 0);
  if (exponent > std::floor(exponent)) u.need(0, from(0), "has a root taken");
  u.hint(1, {0, 3}, "is an exponent");
}

constexpr auto kOperandRules = std::to_array<ValueRule>({
    {"Gather GatherElements Scatter ScatterElements",
     [](Use& u) { index_along(u, 1, u.number("axis", 0)); }},
    {"ms.GatherBlockQuantized", [](Use& u) { index_along(u, 1, u.number("gather_axis", 0)); }},
    {"ArrayFeatureExtractor", [](Use& u) { index_along(u, 1, -1); }},
    {"GatherND ScatterND", index_nd},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", [](Use& u) { index_along(u, 1, 1); }},
    {"RoiAlign ms.CropAndResize", [](Use& u) { index_along(u, 2, 0); }},
    {"MaxRoiPool", [](Use& u) { u.need(1, {0, 0.99}, "starts with an index into the batch"); }},
    {"OneHot",
     [](Use& u) {
       u.wish(0, indices_below(u.in(1).scalar().value), "picks a class of a one-hot encoding");
       u.need(1, exactly(u.declared(u.number("axis", -1), 10)), "is a number of classes");
     }},
    {"SequenceAt SequenceErase SequenceInsert",
     [](Use& u) {
       const double items = u.in(0).items.is_known() ? u.in(0).items.value : 1;
       u.need(u.node().op == "SequenceInsert" ? 2 : 1, indices_below(std::max(items, 1.0)),
              "is a position in a sequence");
     }},
    {"TensorScatter",
     [](Use& u) {
       const double axis = u.number("axis", -2);
       u.need(2, indices_below(u.in(0).size(axis).value - u.in(1).size(axis).value + 1),
              "is a position in a cache");
     }},
    {"LSTM GRU RNN ms.DynamicQuantizeLSTM", [](Use& u) { lengths(u, 4, u.number("layout", 0)); }},
    {"ReverseSequence", [](Use& u) { lengths(u, 1, u.number("time_axis", 0)); }},
    {"Div Mod", [](Use& u) { divisor(u, 1); }},
    {"Reciprocal", [](Use& u) { divisor(u, 0); }},
    {"Log", [](Use& u) { u.need(0, from(0.001), "has its logarithm taken"); }},
    {"Sqrt", [](Use& u) { u.need(0, from(0), "has a root taken"); }},
    {"Pow", power},
    {"Acos Asin Atanh",
     [](Use& u) { u.need(0, {-0.999, 1}, "is in the domain of " + u.node().op); }},
    {"Acosh", [](Use& u) { u.need(0, from(1), "is in the domain of Acosh"); }},
    {"BitShift", [](Use& u) { u.need(1, {0, 7}, "is a number of bits to shift by"); }},
    {"Dropout", [](Use& u) { u.need(1, {0, 0.9}, "is a dropout ratio"); }},
    {"QuantizeLinear DequantizeLinear", quantize},
    {"NonMaxSuppression",
     [](Use& u) {
       u.wish(2, exactly(u.in(0).size(1).value), "is the most boxes to keep");
       u.wish(3, exactly(0.5), "is an overlap threshold");
       u.wish(4, exactly(0), "is a score threshold");
     }},
    {"LabelEncoder",
     [](Use& u) {
       keys(u, {"keys_strings", "keys_int64s", "keys_floats", "keys_tensor", "classes_strings"},
            "the keys of a label encoder");
     }},
    {"CategoryMapper OneHotEncoder",
     [](Use& u) { keys(u, {"cats_strings", "cats_int64s"}, "the categories of an encoder"); }},
    {"DictVectorizer",
     [](Use& u) {
       keys(u, {"string_vocabulary", "int64_vocabulary"}, "the keys of a vectoriser");
     }},
    {"TfIdfVectorizer",
     [](Use& u) { keys(u, {"pool_strings", "pool_int64s"}, "the terms of a vectoriser"); }},
    {"Cast",
     [](Use& u) {
       if (u.in(0).is_text && !u.result().is_text) u.need(0, from(0), "is cast to a number");
     }},
    {"If", choose_branch},
    {"Loop",
     [](Use& u) {
       u.need(0, from(1), "is the trip count of a Loop", Role::kSize);
       u.hint(0, exactly(10), "is the trip count of a Loop");
       u.wish(1, exactly(1), "lets a Loop start");
     }},
    {"Equal", equal},
    {"Greater GreaterOrEqual Less LessOrEqual", compare},
    {"Mul", multiply},
    {"Where", where},
});

}  // namespace

std::span<const ValueRule> operand_rules() { return kOperandRules; }

}  // namespace ort_runner
