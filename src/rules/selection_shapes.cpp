// Shape rules for operators that take a part of a tensor.
#include <algorithm>
#include <array>

#include "rules/inference.hpp"
#include "rules/slices.hpp"

namespace ort_runner {
namespace {

// A position along an axis. Two that both count from the end are a fixed distance apart.
struct Position {
  Quantity offset;
  bool from_end = false;
};

Position position_in(const Quantity& size, const Quantity& index, double step) {
  constexpr double kToTheEnd = 1e9;
  const double shift = step < 0 ? -1 : 0;
  if (index.value <= -kToTheEnd || index.value < -size.value) return {{shift}};
  if (index.value < 0) return {index, true};
  if (index.value >= kToTheEnd || index.value > size.value + shift) return {{shift}, true};
  return {size.is_known() || index.value == 0 ? index : Quantity()};
}

AxisSlice slice_axis(const Quantity& size, const Quantity& start, const Quantity& end,
                     double step) {
  const Position from = position_in(size, start, step);
  const Position to = position_in(size, end, step);
  const auto absolute = [&](const Position& p) { return p.from_end ? size + p.offset : p.offset; };
  const bool cancels = from.from_end && to.from_end && size.is_known();
  const Quantity distance = cancels ? to.offset - from.offset : absolute(to) - absolute(from);
  Quantity count = rounded_up(distance / Quantity{step});
  if (count.value <= 0) count = {0, count.variables | size.variables};
  return {.first = absolute(from).value, .step = step, .count = count};
}

void slice_shape(Step& s) {
  const Facts& data = s.in(0);
  if (!data.shape) return;
  const auto slices = slices_of(s);
  Quantities& shape = s.out().shape.emplace(slices ? *data.shape : Quantities(data.rank()));
  if (!slices) return;
  for (const AxisSlice& part : *slices) shape[part.axis] = part.count;
  if (slices->size() != 1 || data.elements.empty()) return;
  const AxisSlice& part = slices->front();
  if (product(*data.shape, 0, part.axis).value != 1) return;
  const double length = (*data.shape)[part.axis].value;
  const auto row = static_cast<std::ptrdiff_t>(product(*data.shape, part.axis + 1).value);
  Quantities elements;
  for (int i = 0; i < part.count.value; ++i) {
    const double at = part.first + (i * part.step);
    if (is_nan(at) || at < 0 || at >= length || i >= length) return;
    const auto first = data.elements.begin() + (static_cast<std::ptrdiff_t>(at) * row);
    elements.insert(elements.end(), first, first + row);
  }
  s.out().set_elements(std::move(elements));
  // The largest of a run of positions grows with its length.
  s.out().most.variables |= part.count.variables;
}

void check_indices(Step& s, const Facts& indices, const Quantity& size) {
  s.at_least(size, {1});
  // Indices that come from an input's values are made to fit, so they must not move a size.
  if (indices.from_values) return;
  s.at_most(indices.most + Quantity{1}, size);
  s.at_most(Quantity{0} - indices.least, size);
}

void gather_along(Step& s, double axis_number) {
  const Facts& data = s.in(0);
  const Facts& indices = s.in(1);
  const auto axis = data.axis(axis_number);
  if (!axis || !indices.shape) return;
  if (indices.count().value > 0) check_indices(s, indices, data.size(axis_number));
  Quantities& shape = s.out().shape.emplace(*data.shape);
  const auto at = shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*axis));
  shape.insert(at, indices.shape->begin(), indices.shape->end());
  if (data.rank() != 1 || data.elements.empty()) return;
  const Facts as_axes{.shape = data.elements};
  Quantities elements;
  for (const Quantity& index : indices.elements) elements.push_back(as_axes.size(index.value));
  s.out().set_elements(std::move(elements));
}

void gather_quantised(Step& s) {
  gather_along(s, s.number("gather_axis", 0));
  // Bytes may hold several elements each, which only the number of blocks gives away.
  const double axis = s.number("quantize_axis", 1);
  if (s.out().rank() == 0 || s.in(0).axis(axis) != s.in(0).axis(-1)) return;
  const double block = s.number("block_size", 128);
  Quantity& width = s.out().shape->back();
  if (std::ceil(width.value / block) < s.in(2).size(axis).value) {
    width = width * Quantity{8 / s.number("bits", 4)};
  }
}

void gather_elements(Step& s) {
  s.out().shape = s.in(1).shape;
  const auto axis = s.in(0).axis(s.number("axis", 0));
  for (std::size_t i = 0; axis && i < s.in(0).rank(); ++i) {
    const auto number = static_cast<double>(i);
    if (i != *axis) s.at_least(s.in(0).size(number), s.in(1).size(number));
  }
}

void gather_nd(Step& s) {
  const auto used = s.in(0).axis(s.number("batch_dims", 0) + s.in(1).size(-1).value - 1);
  if (!used) return;
  Quantities& shape = s.out().shape.emplace(s.in(1).shape->begin(), s.in(1).shape->end() - 1);
  shape.insert(shape.end(), s.in(0).shape->begin() + static_cast<std::ptrdiff_t>(*used) + 1,
               s.in(0).shape->end());
}

void split_shapes(Step& s) {
  const auto axis = s.in(0).axis(s.number("axis", 0));
  const auto sizes = s.list("split", 1);
  if (!axis || !sizes) return;
  const Quantity whole = (*s.in(0).shape)[*axis];
  const std::size_t count = s.node().outputs.size();
  const Quantity parts{static_cast<double>(count)};
  const Quantity share = rounded_up(whole / parts);
  Quantity total{0};
  if (sizes->empty()) {
    s.at_least(whole, parts);
    if (s.attribute("num_outputs") == nullptr) s.multiple_of(whole, parts);
  }
  for (std::size_t i = 0; i < count; ++i) {
    Quantity size = i + 1 < count ? share : whole - total;
    if (i < sizes->size()) size = (*sizes)[i];
    s.out(i).shape = s.in(0).shape;
    (*s.out(i).shape)[*axis] = size;
    total = total + size;
  }
  if (!sizes->empty()) s.agree(whole, total);
}

void top_k(Step& s) {
  const auto axis = s.in(0).axis(s.number("axis", -1));
  if (!axis) return;
  const Quantity k = s.has(1) ? s.in(1).scalar() : Quantity{s.number("k", kNotKnown)};
  Quantities shape = *s.in(0).shape;
  s.at_least(shape[*axis], k);
  shape[*axis] = {k.value, k.variables};
  s.out(0).shape = s.out(1).shape = shape;
}

void pick_features(Step& s) {
  check_indices(s, s.in(1), s.in(0).size(-1));
  if (s.in(0).rank() < 2) return;
  s.out().shape = s.in(0).shape;
  s.out().shape->back() = s.in(1).count();
}

void one_hot(Step& s) {
  if (!s.in(0).shape) return;
  const Facts grown{.shape = Quantities(s.in(0).rank() + 1)};
  const auto axis = grown.axis(s.number("axis", -1));
  if (!axis) return;
  Quantities& shape = s.out().shape.emplace(*s.in(0).shape);
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(*axis), s.in(1).scalar());
  s.out().is_integer = s.in(2).is_integer;
}

constexpr auto kSelectionShapes = std::to_array<ShapeRule>({
    {"Slice", slice_shape},
    {"Gather", [](Step& s) { gather_along(s, s.number("axis", 0)); }},
    {"ms.GatherBlockQuantized", gather_quantised},
    {"GatherElements", gather_elements},
    {"GatherND", gather_nd},
    {"Split", split_shapes},
    {"TopK", top_k},
    {"ArrayFeatureExtractor", pick_features},
    {"OneHot", one_hot},
    {"NonZero",
     [](Step& s) {
       s.out().shape = {{s.in(0).rank() > 0 ? static_cast<double>(s.in(0).rank()) : kNotKnown}, {}};
     }},
    {"NonMaxSuppression",
     [](Step& s) {
       s.agree(s.in(0).size(0), s.in(1).size(0));
       s.agree(s.in(0).size(1), s.in(1).size(2));
       s.agree(s.in(0).size(2), {4});
       s.out().shape = {{}, {3}};
     }},
});

}  // namespace

std::optional<std::vector<AxisSlice>> slices_of(const NodeView& slice) {
  const auto starts = slice.list("starts", 1);
  const auto ends = slice.list("ends", 2);
  const auto axes = slice.list("axes", 3);
  const auto steps = slice.list("", 4);
  if (!starts || !ends || !axes || !steps || ends->size() != starts->size()) return std::nullopt;
  std::vector<AxisSlice> slices;
  for (std::size_t i = 0; i < starts->size(); ++i) {
    const auto axis =
        slice.in(0).axis(i < axes->size() ? (*axes)[i].value : static_cast<double>(i));
    if (!axis) return std::nullopt;
    const double step = i < steps->size() ? (*steps)[i].value : 1;
    slices.push_back(slice_axis((*slice.in(0).shape)[*axis], (*starts)[i], (*ends)[i], step));
    slices.back().axis = *axis;
  }
  return slices;
}

std::span<const ShapeRule> selection_shape_rules() { return kSelectionShapes; }

}  // namespace ort_runner
