// Shape rules for operators that work element by element, reduce, or steer.
#include <array>

#include "formats/elements.hpp"
#include "rules/inference.hpp"

namespace ort_runner {
namespace {

using Operation = Quantity (*)(const Quantity&, const Quantity&);

void same_shape(Step& s) { s.out().shape = s.in(0).shape; }

void same_value(Step& s) { s.out() = s.in(0); }

template <class Change>
void change_elements(Step& s, Change change) {
  same_shape(s);
  Quantities elements = s.in(0).elements;
  for (Quantity& element : elements) {
    const double value = change(element.value);
    if (value != element.value) element = {value, element.variables};
  }
  s.out().set_elements(std::move(elements));
}

void cast(Step& s) {
  const auto type = static_cast<ElementType>(to_integer(s.number("to", 0)));
  const bool is_like = s.node().op == "CastLike";
  if (type == ElementType::kBool) {
    change_elements(s, [](double x) { return is_nan(x) || x == 0 ? x : 1; });
  } else {
    same_value(s);
  }
  s.out().is_integer = is_like ? s.in(1).is_integer : element_kind(type) != ElementKind::kFloat;
  s.out().is_text = type == ElementType::kString;
  if (!s.out().is_integer) return;
  for (Quantity& element : s.out().elements) element.value = std::trunc(element.value);
}

void broadcast_all(Step& s) {
  Quantities shape;
  for (std::size_t i = 0; i < s.input_count(); ++i) {
    // Before opset 7, an attribute said how the shapes line up.
    if (!s.in(i).shape || s.attribute("broadcast") != nullptr) return;
    shape = s.broadcast(std::move(shape), *s.in(i).shape);
  }
  s.out().shape = std::move(shape);
}

// The elements of the inputs at each position of the output, where that takes no index arithmetic.
template <class Combine>
void combine_elements(Step& s, Combine combine) {
  broadcast_all(s);
  std::size_t count = 1;
  for (std::size_t i = 0; i < s.input_count(); ++i) {
    if (s.in(i).elements.empty()) return;
    count = std::max(count, s.in(i).elements.size());
  }
  if (s.out().count().value != static_cast<double>(count)) return;
  for (std::size_t i = 0; i < s.input_count(); ++i) {
    if (s.in(i).elements.size() != 1 && s.in(i).elements.size() != count) return;
  }
  Quantities elements;
  for (std::size_t at = 0; at < count; ++at) {
    elements.push_back(combine([&](std::size_t i) {
      return s.in(i).elements.size() > 1 ? s.in(i).elements[at] : s.in(i).scalar();
    }));
  }
  s.out().set_elements(std::move(elements));
}

void arithmetic(Step& s, Operation operation) {
  combine_elements(s, [&](const auto& element) {
    Quantity result = element(0);
    for (std::size_t i = 1; i < s.input_count(); ++i) result = operation(result, element(i));
    return result;
  });
}

template <class Test>
void test(Step& s) {
  arithmetic(s, [](const Quantity& a, const Quantity& b) {
    const bool is_known = a.is_known() && b.is_known();
    return mixed(is_known ? static_cast<double>(Test()(a.value, b.value)) : kNotKnown, a, b);
  });
  s.out().is_integer = true;
}

void add(Step& s) {
  arithmetic(s, [](const Quantity& a, const Quantity& b) { return a + b; });
  if (!s.out().elements.empty() || (s.in(0).count().value != 1 && s.in(1).count().value != 1)) {
    return;
  }
  s.out().least = s.in(0).least + s.in(1).least;
  s.out().most = s.in(0).most + s.in(1).most;
}

void divide(Step& s) {
  if (!s.in(0).is_integer) {
    return arithmetic(s, [](const Quantity& a, const Quantity& b) { return a / b; });
  }
  arithmetic(s, [](const Quantity& a, const Quantity& b) {
    Quantity quotient = a / b;
    quotient.value = std::trunc(quotient.value);
    return quotient;
  });
}

void where(Step& s) {
  combine_elements(s, [](const auto& element) {
    return element(0).is_known() ? element(element(0).value != 0 ? 1 : 2) : Quantity();
  });
  s.out().is_integer = s.in(1).is_integer;
}

void reduce(Step& s) {
  const bool is_arg = s.node().op.starts_with("Arg");
  const auto axes = is_arg ? Quantities{{s.number("axis", 0)}} : s.list("axes", 1);
  if (!axes || !s.in(0).shape) return;
  if (axes->empty() && s.number("noop_with_empty_axes", 0) != 0) return same_shape(s);
  std::vector<bool> reduced(s.in(0).rank(), axes->empty());
  for (const Quantity& number : *axes) {
    const auto axis = s.in(0).axis(number.value);
    if (!axis) return;
    reduced[*axis] = true;
  }
  Quantities& shape = s.out().shape.emplace();
  for (std::size_t i = 0; i < reduced.size(); ++i) {
    if (!reduced[i]) shape.push_back((*s.in(0).shape)[i]);
    if (reduced[i] && s.number("keepdims", 1) != 0) shape.push_back({1});
  }
  const Quantities& elements = s.in(0).elements;
  if (elements.empty() || s.out().count().value != 1) return;
  if (s.node().op == "ReduceMax") s.out().set_elements({s.in(0).most});
  if (s.node().op == "ReduceMin") s.out().set_elements({s.in(0).least});
  if (s.node().op == "ReduceProd") s.out().set_elements({product(elements)});
}

void choose_branch(Step& s) {
  const Quantity condition = s.in(0).scalar();
  const std::size_t count = s.node().outputs.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Facts& then_value = s.in(1 + i);
    const Facts& else_value = s.in(1 + count + i);
    if (condition.is_known()) {
      s.out(i) = condition.value != 0 ? then_value : else_value;
      s.out(i).from_values |= s.in(0).from_values;
    } else if (then_value.shape && else_value.shape && then_value.rank() == else_value.rank()) {
      Quantities& shape = s.out(i).shape.emplace(*then_value.shape);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis].value != (*else_value.shape)[axis].value) shape[axis] = {};
      }
    }
  }
}

void item_of_scan(Step& s) {
  const auto axis = s.in(0).axis(s.number("axis", 0));
  if (!axis) return;
  Quantities& shape = s.out().shape.emplace(*s.in(0).shape);
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*axis));
}

void scan(Step& s) {
  const double own = s.number("own_inputs", 0);
  const double scanned = s.number("num_scan_inputs", 0);
  const bool is_sound =
      scanned >= 1 && scanned <= own && own <= static_cast<double>(s.input_count());
  // Opset 8 has a batch axis, and starts with lengths, which may be absent.
  if (!is_sound || !s.has(0)) return;
  const auto body = static_cast<std::size_t>(own);
  const std::size_t states = body - static_cast<std::size_t>(scanned);
  const Quantity steps = s.in(states).size(s.number("scan_input_axes", 0));
  s.at_least(steps, {1});
  for (std::size_t i = 0; i < s.node().outputs.size(); ++i) {
    const Facts& result = s.in(body + i);
    if (!result.shape) continue;
    Quantities shape = *result.shape;
    if (i >= states) {
      const Facts stacked{.shape = Quantities(shape.size() + 1)};
      const auto axis = stacked.axis(s.number("scan_output_axes", 0, i - states));
      if (!axis) continue;
      shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(*axis), steps);
    }
    for (std::size_t axis = 0; i < states && axis < std::min(shape.size(), s.in(i).rank());
         ++axis) {
      s.agree((*s.in(i).shape)[axis], shape[axis]);
    }
    s.out(i).shape = std::move(shape);
  }
}

using Q = const Quantity&;

constexpr auto kElementwiseShapes = std::to_array<ShapeRule>({
    {"Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Clip Cos Cosh CumSum CumProd Dropout "
     "Elu Erf Exp "
     "Gelu HardSigmoid HardSwish Hardmax IsInf IsNaN LRN LeakyRelu Log LogSoftmax LpNormalization "
     "MeanVarianceNormalization Mish Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh "
     "Softmax Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu Trilu QuantizeLinear "
     "DequantizeLinear RandomNormalLike RandomUniformLike Bernoulli EyeLike "
     "Scatter ScatterElements ScatterND TensorScatter ReverseSequence RotaryEmbedding "
     "GroupNormalization "
     "LabelEncoder CategoryMapper Binarizer Normalizer ms.FastGelu ms.QuickGelu ms.QLinearSigmoid "
     "ms.QLinearSoftmax ms.QLinearLeakyRelu ms.BiasSoftmax ms.GroupNorm $Enter",
     same_shape},
    {"DynamicQuantizeLinear",
     [](Step& s) {
       same_shape(s);
       s.out(1).shape = s.out(2).shape = Quantities();
     }},
    {"Identity Optional OptionalGetElement", same_value},
    {"SequenceAt", same_shape},
    {"Cast CastLike", cast},
    {"Floor", [](Step& s) { change_elements(s, [](double x) { return std::floor(x); }); }},
    {"Ceil", [](Step& s) { change_elements(s, [](double x) { return std::ceil(x); }); }},
    {"Neg", [](Step& s) { change_elements(s, [](double x) { return -x; }); }},
    {"Not", [](Step& s) { change_elements(s, [](double x) { return 1 - x; }); }},
    {"Add", add},
    {"Sub", [](Step& s) { arithmetic(s, [](Q a, Q b) { return a - b; }); }},
    {"Mul", [](Step& s) { arithmetic(s, [](Q a, Q b) { return a * b; }); }},
    {"Div", divide},
    {"Mod", [](Step& s) { arithmetic(s, [](Q a, Q b) { return a - (rounded_down(a / b) * b); }); }},
    {"Pow",
     [](Step& s) {
       arithmetic(s, [](Q a, Q b) { return mixed(std::pow(a.value, b.value), a, b); });
     }},
    {"Min",
     [](Step& s) {
       arithmetic(s, [](Q a, Q b) { return !a.is_known() || a.value < b.value ? a : b; });
     }},
    {"Max",
     [](Step& s) {
       arithmetic(s, [](Q a, Q b) { return !a.is_known() || a.value > b.value ? a : b; });
     }},
    {"Equal", test<std::equal_to<>>},
    {"Less", test<std::less<>>},
    {"LessOrEqual", test<std::less_equal<>>},
    {"Greater", test<std::greater<>>},
    {"GreaterOrEqual", test<std::greater_equal<>>},
    {"And", test<std::logical_and<>>},
    {"Or", test<std::logical_or<>>},
    {"Xor", test<std::not_equal_to<>>},
    {"Sum Mean PRelu BitShift BitwiseAnd BitwiseOr BitwiseXor ms.BiasGelu", broadcast_all},
    {"ms.QLinearAdd ms.QLinearMul",
     [](Step& s) {
       if (s.in(0).shape && s.in(3).shape) {
         s.out().shape = s.broadcast(*s.in(0).shape, *s.in(3).shape);
       }
     }},
    {"Where", where},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSum ReduceSumSquare ArgMax ArgMin",
     reduce},
    {"If", choose_branch},
    {"Scan", scan},
    {"$Item", item_of_scan},
    {"$Iteration",
     [](Step& s) {
       s.out().shape = Quantities();
       s.out().is_integer = true;
     }},
});

}  // namespace

std::span<const ShapeRule> elementwise_shape_rules() { return kElementwiseShapes; }

}  // namespace ort_runner
