// Shape rules for operators with weights, which is where an open axis most often gets fixed.
#include <array>

#include "core/text.hpp"
#include "rules/inference.hpp"

namespace ort_runner {
namespace {

constexpr Quantity kOne{1};

void multiply(Step& s, const Facts& a, const Facts& b) {
  if (a.rank() == 0 || b.rank() == 0 ||
      s.number("transBatchA", 0) + s.number("transBatchB", 0) != 0)
    return;
  const bool flips_a = s.number("transA", 0) != 0 && a.rank() > 1;
  const bool flips_b = s.number("transB", 0) != 0 || b.rank() == 1;
  s.agree(a.size(flips_a ? -2 : -1), b.size(flips_b ? -1 : -2));
  const auto batch = [](const Facts& x) {
    return Quantities(x.shape->begin(), x.shape->end() - (x.rank() == 1 ? 1 : 2));
  };
  Quantities shape = s.broadcast(batch(a), batch(b));
  if (a.rank() > 1) shape.push_back(a.size(flips_a ? -1 : -2));
  if (b.rank() > 1) shape.push_back(b.size(flips_b ? -2 : -1));
  s.out().shape = std::move(shape);
}

void project(Step& s, const Quantity& from, const Quantity& to) {
  s.agree(s.in(0).size(-1), from);
  s.out().shape = s.in(0).shape;
  if (s.in(0).rank() > 0) s.out().shape->back() = to;
}

// The window's extent along a spatial axis, less the padding.
Quantity reach(const Step& s, const Facts* weights, std::size_t axis) {
  const double kernel =
      weights != nullptr ? weights->size(static_cast<double>(axis + 2)).value : kNotKnown;
  const double extent =
      ((s.number("kernel_shape", kernel, axis) - 1) * s.number("dilations", 1, axis)) + 1;
  return {extent - s.number("pads", 0, axis) - s.number("pads", 0, axis + s.in(0).rank() - 2)};
}

void slide_window(Step& s, const Facts* weights) {
  if (s.in(0).rank() < 3 || s.number("channels_last", 0) != 0) return;
  Quantities shape = *s.in(0).shape;
  if (weights != nullptr) {
    s.agree(shape[1], weights->size(1) * Quantity{s.number("group", 1)});
    shape[1] = weights->size(0);
  }
  for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    Quantity& size = shape[axis + 2];
    const Quantity stride{s.number("strides", 1, axis)};
    const Quantity span = s.text("auto_pad").starts_with("SAME") ? kOne : reach(s, weights, axis);
    if (s.number("ceil_mode", 0) == 0) {
      s.at_least(size, span);
      size = rounded_down((size + (stride - span)) / stride);
      continue;
    }
    const Quantity count = rounded_up((size + (stride - span)) / stride);
    s.at_least(count, kOne);
    const bool ends_in_padding =
        (count.value - 1) * stride.value >= size.value + s.number("pads", 0, axis);
    size = ends_in_padding ? count - kOne : count;
  }
  s.out().shape = std::move(shape);
}

void conv_transpose(Step& s) {
  if (s.in(0).rank() < 3) return;
  Quantities shape = *s.in(0).shape;
  s.agree(shape[1], s.in(1).size(0));
  shape[1] = s.in(1).size(1) * Quantity{s.number("group", 1)};
  for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    Quantity& size = shape[axis + 2];
    const Quantity stride{s.number("strides", 1, axis)};
    const Quantity extra =
        reach(s, &s.in(1), axis) - stride + Quantity{s.number("output_padding", 0, axis)};
    size = s.text("auto_pad").starts_with("SAME") ? size * stride : (size * stride) + extra;
    if (s.attribute("output_shape") != nullptr) size = {};
    s.at_least(size, kOne);
  }
  s.out().shape = std::move(shape);
}

void global_pool(Step& s) {
  if (s.number("channels_last", 0) != 0) return;
  s.out().shape = s.in(0).shape;
  for (std::size_t axis = 2; axis < s.in(0).rank(); ++axis) (*s.out().shape)[axis] = kOne;
}

void recurrent(Step& s) {
  const bool batch_first = s.number("layout", 0) != 0;
  const Quantity steps = s.in(0).size(batch_first ? 1 : 0);
  const Quantity batch = s.in(0).size(batch_first ? 0 : 1);
  const Quantity directions = s.in(1).size(0);
  const Quantity hidden{s.number("hidden_size", s.in(2).size(2).value)};
  s.agree(s.in(0).size(2), s.in(1).size(s.node().op.starts_with("ms.") ? 1 : 2));
  s.agree(s.in(4).size(0), batch);
  const Quantities state =
      batch_first ? Quantities{batch, directions, hidden} : Quantities{directions, batch, hidden};
  for (const std::size_t initial : {5, 6}) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      s.agree(s.in(initial).size(static_cast<double>(axis)), state[axis]);
    }
  }
  s.out(0).shape = batch_first ? Quantities{batch, steps, directions, hidden}
                               : Quantities{steps, directions, batch, hidden};
  s.out(1).shape = s.out(2).shape = state;
}

Quantity bins(const Quantity& length, bool is_one_sided) {
  return is_one_sided ? rounded_down(length / Quantity{2}) + kOne : length;
}

void short_transform(Step& s) {
  const Quantity frame = s.has(2) ? s.in(2).size(0) : s.in(3).scalar();
  s.at_least(s.in(0).size(1), frame);
  const Quantity hops = rounded_down((s.in(0).size(1) - frame) / s.in(1).scalar());
  s.out().shape = {s.in(0).size(0), hops + kOne, bins(frame, s.number("onesided", 1) != 0), {2}};
}

void transform(Step& s) {
  // The default axis changed between opsets; the two agree on a plain batch of signals.
  const double fallback = s.in(0).rank() == 3 ? 1 : kNotKnown;
  const auto axis = s.in(0).axis(s.has(2) ? s.in(2).scalar().value : s.number("axis", fallback));
  if (!axis || s.number("inverse", 0) != 0) return;
  Quantities shape = *s.in(0).shape;
  shape[*axis] = bins(s.has(1) ? s.in(1).scalar() : shape[*axis], s.number("onesided", 0) != 0);
  shape.back() = {2};
  s.out().shape = std::move(shape);
}

void einsum(Step& s) {
  std::string equation(s.text("equation"));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string::npos || contains(equation, ".")) return;
  std::map<char, Quantity> sizes;
  std::size_t input = 0;
  for (const std::string_view term : split(std::string_view(equation).substr(0, arrow), ',')) {
    for (std::size_t axis = 0; axis < term.size(); ++axis) {
      Quantity& size = sizes.emplace(term[axis], kOne).first->second;
      size = s.broadcast(size, s.in(input).size(static_cast<double>(axis)));
    }
    ++input;
  }
  Quantities& shape = s.out().shape.emplace();
  for (const char label : equation.substr(arrow + 2)) shape.push_back(sizes[label]);
}

void group_query_attention(Step& s) {
  const Facts& query = s.in(0);
  const Quantity heads{s.number("num_heads", 1)};
  const Quantity kv_heads{s.number("kv_num_heads", 1)};
  const Quantity head_size = query.size(2) / (s.has(1) ? heads : heads + kv_heads + kv_heads);
  const Quantity total = s.has(3) ? s.in(3).size(2) + query.size(1) : query.size(1);
  for (const std::size_t past : {3, 4}) {
    s.agree(s.in(past).size(0), query.size(0));
    s.agree(s.in(past).size(1), kv_heads);
    s.agree(s.in(past).size(2), s.in(3).size(2));
    s.agree(s.in(past).size(3), head_size);
  }
  s.out().shape = {query.size(0), query.size(1), heads * head_size};
  if (s.number("sliding_window_cache", 0) != 0)
    return s.at_least(s.in(3).size(2), {s.number("local_window_size", 0)});
  // A cache of fixed length is a buffer that is shared with the output, and partly in use.
  if (!s.in(6).from_values && (!s.has(3) || s.in(3).size(2).variables != 0)) {
    s.agree(s.in(6).scalar(), total);
  }
  s.at_most(total, s.in(7).size(0));
}

// The state may have a leading axis that holds several of them, so its axes count from the end.
void keep_state(Step& s, std::size_t input, const Quantities& sizes) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    s.agree(s.in(input).size(static_cast<double>(i) - static_cast<double>(sizes.size())), sizes[i]);
  }
  s.out(1).shape = s.in(input).shape;
}

void convolve_with_state(Step& s) {
  s.out().shape = s.in(0).shape;
  if (s.number("channels_last", 0) != 0 || s.in(1).rank() != 3) return keep_state(s, 3, {});
  const Quantity reach = (s.in(1).size(2) - kOne) * Quantity{s.number("dilation", 1)};
  keep_state(s, 3, {s.in(0).size(0), s.agree(s.in(0).size(1), s.in(1).size(0)), reach});
}

void linear_attention(Step& s) {
  const Quantity heads{s.number("q_num_heads", 1)};
  const Quantity kv_heads{s.number("kv_num_heads", 1)};
  const Quantity value_size = s.in(2).size(2) / kv_heads;
  s.out().shape = {s.in(0).size(0), s.in(0).size(1),
                   Quantity{std::max(heads.value, kv_heads.value)} * value_size};
  keep_state(s, 3, {s.in(0).size(0), kv_heads, s.in(0).size(2) / heads, value_size});
}

void gated_delta_net(Step& s) {
  const Facts& value = s.in(2);
  s.out().shape = s.in(0).shape;
  if (s.in(0).rank() >= 2) {
    Quantities& shape = s.out().shape.value();
    shape.back() = value.size(-1);
    if (!(shape.end()[-2].value >= value.size(-2).value)) shape.end()[-2] = value.size(-2);
  }
  keep_state(s, 6, {value.size(-2), value.size(-1), s.in(0).size(-1)});
}

void fused_attention(Step& s) {
  const Quantity past = s.has(4) ? s.in(4).size(3) : Quantity{0};
  const bool is_quantised = s.node().op == "ms.QAttention";
  if (!is_quantised && s.in(3).rank() == 2) s.agree(s.in(3).size(1), past + s.in(0).size(1));
  project(s, s.in(1).size(0), {s.number("qkv_hidden_sizes", s.in(1).size(1).value / 3, 2)});
}

void multi_head_attention(Step& s) {
  if (s.in(0).rank() != 3 || s.in(1).rank() != 3) return;
  const Quantity past = s.has(6) ? s.in(6).size(2) : Quantity{0};
  s.agree(s.in(2).size(1), s.in(1).size(1));
  if (s.in(4).rank() == 2) s.agree(s.in(4).size(1), past + s.in(1).size(1));
  s.out().shape = {s.in(0).size(0), s.in(0).size(1), s.in(2).size(2)};
}

void attention(Step& s) {
  const Quantity keys = s.in(1).size(-2) + (s.has(4) ? s.in(4).size(2) : Quantity{0});
  s.agree(s.in(2).size(-2), s.in(1).size(-2));
  if (s.in(3).size(-1).variables != 0) s.agree(s.in(3).size(-1), keys);
  s.out().shape = s.in(0).shape;
  if (s.in(0).rank() > 0) {
    s.out().shape->back() = s.in(0).rank() == 4 ? s.in(2).size(-1) : Quantity();
  }
}

void embed(Step& s) {
  if (!s.has(8)) s.at_most(s.in(0).size(1), s.in(3).size(0));
  for (const std::size_t other : {1, 7}) s.agree(s.in(other).size(1), s.in(0).size(1));
  s.out().shape = {s.in(0).size(0), s.in(0).size(1), s.in(2).size(1)};
}

Quantity length_of(const Step& s, std::string_view name) {
  const Literal* list = s.attribute(name);
  return {list == nullptr || list->shape.size() != 1 ? kNotKnown
                                                     : static_cast<double>(list->shape[0])};
}

void per_feature(Step& s) {
  for (const char* name : {"scale", "offset", "imputed_value_floats"}) {
    if (length_of(s, name).value > 1) s.agree(s.in(0).size(-1), length_of(s, name));
  }
  s.out().shape = s.in(0).shape;
}

void normalize(Step& s, double axis, std::size_t scale) {
  if (s.in(scale).rank() == 1 && s.in(scale).count().value > 1) {
    s.agree(s.in(0).size(axis), s.in(scale).size(0));
  }
  s.out().shape = s.in(0).shape;
}

constexpr auto kLayerShapes = std::to_array<ShapeRule>({
    {"MatMul Gemm MatMulInteger ms.FusedMatMul ms.FusedGemm ms.DynamicQuantizeMatMul "
     "ms.MatMulIntegerToFloat",
     [](Step& s) { multiply(s, s.in(0), s.in(1)); }},
    {"QLinearMatMul ms.QGemm", [](Step& s) { multiply(s, s.in(0), s.in(3)); }},
    {"ms.MatMulNBits ms.MatMulBnb4",
     [](Step& s) { project(s, {s.number("K", kNotKnown)}, {s.number("N", kNotKnown)}); }},
    {"Conv ConvInteger ms.FusedConv", [](Step& s) { slide_window(s, &s.in(1)); }},
    {"QLinearConv", [](Step& s) { slide_window(s, &s.in(3)); }},
    {"MaxPool AveragePool LpPool ms.QLinearAveragePool", [](Step& s) { slide_window(s, nullptr); }},
    {"ConvTranspose", conv_transpose},
    {"GlobalAveragePool GlobalMaxPool GlobalLpPool ms.QLinearGlobalAveragePool", global_pool},
    {"BatchNormalization InstanceNormalization", [](Step& s) { normalize(s, 1, 1); }},
    {"LayerNormalization RMSNormalization SimplifiedLayerNormalization",
     [](Step& s) {
       normalize(s, s.in(0).axis(s.number("axis", -1)) == s.in(0).axis(-1) ? -1 : kNotKnown, 1);
     }},
    {"ms.SkipLayerNormalization ms.SkipSimplifiedLayerNormalization",
     [](Step& s) {
       normalize(s, -1, 2);
       s.out(3).shape = s.in(0).shape;
     }},
    {"LSTM GRU RNN ms.DynamicQuantizeLSTM", recurrent},
    {"Einsum", einsum},
    {"STFT", short_transform},
    {"DFT", transform},
    {"Attention", attention},
    {"ms.Attention ms.QAttention", fused_attention},
    {"ms.MultiHeadAttention", multi_head_attention},
    {"ms.GroupQueryAttention", group_query_attention},
    {"CausalConvWithState ms.CausalConvWithState", convolve_with_state},
    {"LinearAttention ms.LinearAttention", linear_attention},
    {"ms.GatedDeltaNet", gated_delta_net},
    {"ms.EmbedLayerNormalization", embed},
    {"Scaler Imputer", per_feature},
    {"LinearClassifier LinearRegressor",
     [](Step& s) {
       s.agree(s.in(0).size(-1), length_of(s, "coefficients") / length_of(s, "intercepts"));
     }},
    {"TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor",
     [](Step& s) {
       const Literal* features = s.attribute("nodes_featureids");
       if (features != nullptr) s.at_least(s.in(0).size(-1), {features->largest + 1});
     }},
});

}  // namespace

std::span<const ShapeRule> layer_shape_rules() { return kLayerShapes; }

}  // namespace ort_runner
