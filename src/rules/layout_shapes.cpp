// Shape rules for operators that read, make or rearrange a shape.
#include <algorithm>
#include <array>

#include "rules/inference.hpp"

namespace ort_runner {
namespace {

void give_list(Step& s, Quantities elements, Quantities shape) {
  s.out() = {.shape = std::move(shape), .is_integer = true};
  s.out().set_elements(std::move(elements));
}

void shape_of(Step& s) {
  const auto rank = static_cast<double>(s.in(0).rank());
  const auto position = [&](double number) {
    return static_cast<std::ptrdiff_t>(
        number >= -rank ? std::min(number < 0 ? number + rank : number, rank) : 0);
  };
  s.out() = {.is_integer = true};
  if (!s.in(0).shape) return;
  const auto first = position(s.number("start", 0));
  const auto end = std::max(first, position(s.number("end", rank)));
  give_list(s, {s.in(0).shape->begin() + first, s.in(0).shape->begin() + end},
            {{static_cast<double>(end - first)}});
}

// Takes equal factors out of both sides, so that what is left of them shows its true origin.
void cancel(Quantities& a, Quantities& b) {
  for (Quantity& left : a) {
    const auto right = std::ranges::find_if(b, [&](const Quantity& size) {
      return size.value == left.value && size.variables == left.variables && size.value > 0;
    });
    if (right != b.end()) left = *right = {1};
  }
}

void reshape(Step& s) {
  s.keep_elements();
  s.out().shape = s.list("shape", 1);
  if (!s.out().shape) return;
  Quantities& shape = *s.out().shape;
  Quantities others;
  Quantity* rest = nullptr;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i].value == 0 && s.number("allowzero", 0) == 0) {
      shape[i] = s.in(0).size(static_cast<double>(i));
    }
    if (shape[i].value == -1) {
      rest = &shape[i];
    } else {
      others.push_back(shape[i]);
    }
  }
  Quantities source = s.in(0).shape.value_or(Quantities(1));
  cancel(source, others);
  if (rest == nullptr) {
    s.agree(product(source), product(others));
    return;
  }
  s.multiple_of(product(source), product(others));
  *rest = product(source) / product(others);
}

void flatten(Step& s) {
  s.keep_elements();
  s.out().shape = Quantities(2);
  if (!s.in(0).shape) return;
  const std::size_t axis = s.in(0).axis(s.number("axis", 1)).value_or(s.in(0).rank());
  s.out().shape = {product(*s.in(0).shape, 0, axis), product(*s.in(0).shape, axis)};
}

void unsqueeze(Step& s) {
  s.keep_elements();
  const auto axes = s.list("axes", 1);
  if (!axes || !s.in(0).shape) return;
  Facts grown{.shape = Quantities(s.in(0).rank() + axes->size())};
  for (const Quantity& number : *axes) {
    const auto axis = grown.axis(number.value);
    if (!axis || (*grown.shape)[*axis].is_known()) return;
    (*grown.shape)[*axis] = {1};
  }
  auto next = s.in(0).shape->begin();
  for (Quantity& size : *grown.shape) {
    if (!size.is_known()) size = *next++;
  }
  s.out().shape = std::move(grown.shape);
}

void squeeze(Step& s) {
  s.keep_elements();
  const auto axes = s.list("axes", 1);
  if (!axes || !s.in(0).shape) return;
  const Quantities& source = *s.in(0).shape;
  std::vector<bool> dropped(source.size());
  for (const Quantity& number : *axes) {
    const auto axis = s.in(0).axis(number.value);
    if (!axis) return;
    s.agree(source[*axis], {1});
    dropped[*axis] = true;
  }
  Quantities shape;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (axes->empty() && !source[i].is_known()) return;
    if (!dropped[i] && (!axes->empty() || source[i].value != 1)) shape.push_back(source[i]);
  }
  s.out().shape = std::move(shape);
}

void transpose(Step& s) {
  s.keep_bounds();
  if (!s.in(0).shape) return;
  Quantities& shape = s.out().shape.emplace();
  for (std::size_t i = 0; i < s.in(0).rank(); ++i) {
    shape.push_back(s.in(0).size(s.number("perm", -1 - static_cast<double>(i), i)));
  }
  // PyTorch brings the amounts of a Pad into ONNX's order by flipping a small matrix.
  const Quantities& source = s.in(0).elements;
  if (source.empty() || shape.size() != 2 || s.number("perm", 1) != 1) return;
  const auto columns = static_cast<std::size_t>(s.in(0).size(1).value);
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t at = column; at < source.size(); at += columns) {
      s.out().elements.push_back(source[at]);
    }
  }
}

void concat(Step& s) {
  const auto axis = s.in(0).axis(s.number("axis", 1));
  if (!axis) return;
  Quantities shape = *s.in(0).shape;
  for (std::size_t i = 1; i < s.input_count(); ++i) {
    for (std::size_t at = 0; at < shape.size(); ++at) {
      const Quantity size = s.in(i).size(static_cast<double>(at));
      shape[at] = at == *axis ? shape[at] + size : s.agree(shape[at], size);
    }
  }
  Quantities elements;
  const bool is_short_list =
      product(shape, 0, *axis).value == 1 && product(shape).value <= kMostKeptIntegers;
  for (std::size_t i = 0; is_short_list && i < s.input_count(); ++i) {
    const Quantities part = s.list("", i).value_or(Quantities());
    elements.insert(elements.end(), part.begin(), part.end());
  }
  s.out().shape = std::move(shape);
  s.out().set_elements(std::move(elements));
}

void fill_with(Step& s, const Quantity& value) {
  const double count = s.out().count().value;
  if (count >= 1 && count <= kMostKeptFloats) {
    s.out().elements.assign(static_cast<std::size_t>(count), value);
  }
  s.out().least = s.out().most = value;
}

void expand(Step& s) {
  const auto target = s.list("", 1);
  if (target && s.in(0).shape) s.out().shape = s.broadcast(*s.in(0).shape, *target);
  s.keep_elements();
  if (s.in(0).elements.size() == 1) fill_with(s, s.in(0).scalar());
}

void constant_of_shape(Step& s) {
  s.out().shape = s.list("", 0);
  s.out().is_integer = s.attribute("value") != nullptr && s.attribute("value")->is_integer;
  fill_with(s, {s.number("value", 0)});
}

void range(Step& s) {
  const Quantity start = s.in(0).scalar();
  const Quantity step = s.in(2).scalar();
  Quantity count = rounded_up((s.in(1).scalar() - start) / step);
  count.value = std::max(count.value, 0.0);
  s.out().shape = {count};
  if (step.value > 0 && count.value > 0) {
    s.out().least = start;
    s.out().most = start + ((count - Quantity{1}) * step);
  }
}

// Changes the size of each axis in a list, which is every axis where the list is absent.
template <class Change>
void change_axes(Step& s, const std::optional<Quantities>& axes, Change change) {
  if (!s.in(0).shape) return;
  Quantities shape = *s.in(0).shape;
  s.out().shape = Quantities(shape.size());
  if (!axes) return;
  const std::size_t count = axes->empty() ? shape.size() : axes->size();
  for (std::size_t i = 0; i < count; ++i) {
    const auto axis = axes->empty() ? i : s.in(0).axis((*axes)[i].value);
    if (!axis) return;
    shape[*axis] = change(shape[*axis], i, count);
  }
  s.out().shape = std::move(shape);
}

Quantity at(const std::optional<Quantities>& list, std::size_t index) {
  return list && index < list->size() ? (*list)[index] : Quantity();
}

void pad(Step& s) {
  const auto pads = s.list("pads", 1);
  change_axes(s, s.list("", 3), [&](const Quantity& size, std::size_t i, std::size_t count) {
    for (const Quantity& side : {at(pads, i), at(pads, count + i)}) {
      if (s.text("mode") == "reflect" && side.value > 0) s.at_least(size, side + Quantity{1});
    }
    return size + at(pads, i) + at(pads, count + i);
  });
}

void resize(Step& s) {
  const auto scales = s.list("scales", s.input_count() == 2 ? 1 : 2);
  const auto sizes = s.list("", 3);
  const bool keeps_aspect = s.text("keep_aspect_ratio_policy").starts_with("not_");
  change_axes(s, s.list("axes", s.input_count()),
              [&](const Quantity& size, std::size_t i, std::size_t) {
                if (sizes && sizes->empty()) {
                  Quantity scaled = size * at(scales, i);
                  // The runtime multiplies in single precision, which can round up to a whole
                  // number.
                  if (std::abs(scaled.value) < 0x1p24) {
                    scaled.value = std::floor(static_cast<float>(scaled.value));
                  }
                  s.at_least(scaled, {size.value == 0 ? 0.0 : 1.0});
                  return scaled;
                }
                return keeps_aspect ? Quantity() : at(sizes, i);
              });
}

void tile(Step& s) {
  const auto repeats = s.list("", 1);
  change_axes(s, Quantities(), [&](const Quantity& size, std::size_t i, std::size_t) {
    return size * at(repeats, i);
  });
  s.keep_bounds();
}

void move_blocks(Step& s) {
  const Facts& x = s.in(0);
  const Quantity block{s.number("blocksize", 1)};
  if (s.node().op == "DepthToSpace") {
    s.multiple_of(x.size(1), block * block);
    s.out().shape = {x.size(0), x.size(1) / (block * block), x.size(2) * block, x.size(3) * block};
    return;
  }
  s.multiple_of(x.size(2), block);
  s.multiple_of(x.size(3), block);
  s.out().shape = {x.size(0), x.size(1) * block * block, x.size(2) / block, x.size(3) / block};
}

constexpr auto kLayoutShapes = std::to_array<ShapeRule>({
    {"Shape", shape_of},
    {"Size", [](Step& s) { give_list(s, {s.in(0).count()}, {}); }},
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Unsqueeze", unsqueeze},
    {"Squeeze", squeeze},
    {"Transpose", transpose},
    {"Concat", concat},
    {"Expand", expand},
    {"ConstantOfShape", constant_of_shape},
    {"Range", range},
    {"Pad", pad},
    {"Resize Upsample", resize},
    {"Tile", tile},
    {"DepthToSpace SpaceToDepth", move_blocks},
    {"SequenceConstruct", [](Step& s) { s.out().items = {static_cast<double>(s.input_count())}; }},
    {"SequenceInsert", [](Step& s) { s.out().items = s.in(0).items + Quantity{1}; }},
    {"SequenceErase", [](Step& s) { s.out().items = s.in(0).items - Quantity{1}; }},
    {"SequenceEmpty", [](Step& s) { s.out().items = {0}; }},
    {"SequenceLength", [](Step& s) { give_list(s, {s.in(0).items}, {}); }},
    {"SplitToSequence",
     [](Step& s) {
       s.out().items = s.has(1) ? s.in(1).size(0) : s.in(0).size(s.number("axis", 0));
     }},
});

}  // namespace

std::span<const ShapeRule> layout_shape_rules() { return kLayoutShapes; }

}  // namespace ort_runner
