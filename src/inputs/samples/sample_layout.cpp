#include "inputs/samples/sample_layout.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "inputs/sizes/name_words.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

using SamplePart = SampleLayout::Part;

// Ignores the size of the first axis, since a batch of samples can fill it.
bool fits_in_batch(const ValueType& declared, Shape shape) {
  if (!declared.axes) return true;
  if (shape.empty() || declared.axes->empty()) return false;
  shape.front() = std::max<std::int64_t>(declared.axes->front().size, 1);
  return shape_fits(declared, shape);
}

// An input whose first axis is open is cut into samples there, unless its name says that it is time
// or the like.
bool starts_with_batch(const ValueType& declared) {
  if (!declared.axes) return true;
  if (declared.axes->empty() || !declared.axes->front().is_open()) return false;
  const std::string words = words_of(declared.axes->front().name);
  if (contains(words, "batch")) return true;
  return !has_any(words, "seq,sequence,time,t,steps,frames,len,length,tokens,nodes,edges,height") &&
         (declared.axes->size() > 1 || !has_any(words, "samples,audio"));
}

std::optional<SamplePart> part_of(const Shape& shape, const ValueType& declared) {
  if (shape.empty() && shape_fits(declared, shape)) return SamplePart{shape};
  if (shape_fits(declared, shape) && !starts_with_batch(declared)) return SamplePart{shape};
  Shape longer = shape;
  longer.insert(longer.begin(), 1);
  if (!shape.empty()) {
    Shape row = shape;
    row.front() = 1;
    if (fits_in_batch(declared, row)) return SamplePart{row, true};
    row.erase(row.begin());
    if (shape_fits(declared, row)) return SamplePart{row, true};
  }
  if (fits_in_batch(declared, longer)) return SamplePart{longer};
  return std::nullopt;
}

}  // namespace

bool may_hold_samples(const Shape& shape, const ValueType& declared) {
  return part_of(shape, declared).has_value();
}

SampleLayout layout_of(std::span<const HeldArray> arrays, bool is_one_of_many) {
  SampleLayout layout;
  const HeldArray* counted = nullptr;
  for (const HeldArray& array : arrays) {
    const ValueType& declared = array.input.type;
    const auto part = part_of(array.shape, declared);
    if (!part) {
      throw bad_input(
          "the input '{}' has the shape {} in the model, but {} is {}. Save it with the samples "
          "along the first axis, and the other axes in the model's order.",
          array.input.name, axes_text(declared.axes.value()), array.name, shape_text(array.shape));
    }
    layout.parts.push_back(*part);
    if (!part->is_row) continue;
    if (counted == nullptr) counted = &array;
    if (array.shape.front() == counted->shape.front()) continue;
    const auto fits_whole = [](const HeldArray& one) {
      return shape_fits(one.input.type, one.shape);
    };
    if (!is_one_of_many || !std::ranges::all_of(arrays, fits_whole)) {
      throw bad_input("{} has {}, but {} has {}. Every input needs one for each sample.",
                      counted->name, count_text(counted->shape.front(), "sample"), array.name,
                      array.shape.front());
    }
    // The first axes are then no batch, as with the nodes and the edges of a graph.
    layout.parts.clear();
    for (const HeldArray& one : arrays) layout.parts.push_back({one.shape});
    return layout;
  }
  if (counted == nullptr) return layout;
  layout.count = static_cast<std::size_t>(counted->shape.front());
  if (layout.count == 0) throw bad_input("{} holds no samples. Check the data.", counted->name);
  return layout;
}

}  // namespace ort_runner
