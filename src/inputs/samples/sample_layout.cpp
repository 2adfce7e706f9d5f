#include "inputs/samples/given_arrays.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/npz.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/sizes/name_words.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

struct SamplePart {
  Shape shape;          // of one sample, as the input takes it
  bool is_row = false;  // of the first axis; else the whole array
};

std::string array_of(const InputRecipe& recipe) {
  return array_text(recipe.archive.value_or(""), recipe.entry);
}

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

// With the sizes that --shape and --dim give.
ValueType as_sized(const PlannedInput& input, const InputSettings& settings) {
  ValueType type = input.declared;
  if (!type.axes && !settings.shapes.contains(input.recipe.name)) return type;
  const Shape sizes = known_sizes(settings, {input.recipe.name, type});
  std::vector<Axis> axes = type.axes.value_or(std::vector<Axis>());
  axes.resize(sizes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i].size = sizes[i];
  type.axes = std::move(axes);
  return type;
}

// A lone open axis may as well be a signal's, unless other inputs have as many chunks.
bool may_list_chunks(const ValueType& type, bool has_as_many) {
  if (!type.axes || !starts_with_batch(type)) return false;
  const std::vector<Axis>& axes = type.axes.value();
  const auto batch = std::ranges::find_if(
      axes, [](const Axis& axis) { return contains(lower_case(axis.name), "batch"); });
  return batch == axes.end() ? axes.size() > 1 || has_as_many : batch == axes.begin();
}

std::optional<SamplePart> chunk_in(const Shape& shape, const ValueType& type, std::int64_t chunks) {
  if (shape_fits(type, shape) && !may_list_chunks(type, !shape.empty() && shape.front() == chunks))
    return SamplePart{shape};
  if (!shape.empty()) {
    Shape row(shape.begin() + 1, shape.end());
    if (shape_fits(type, row)) return SamplePart{row, true};
    row.insert(row.begin(), 1);
    if (shape_fits(type, row)) return SamplePart{row, true};
  }
  Shape longer = shape;
  longer.insert(longer.begin(), 1);
  return shape_fits(type, longer) ? std::optional(SamplePart{longer}) : std::nullopt;
}

std::size_t count_chunks(std::span<const SampleInput> inputs, const InputSettings& settings) {
  const InputRecipe* counted = nullptr;
  for (const SampleInput& input : inputs) {
    const InputRecipe& array = input.first.recipe;
    const auto part = chunk_in(array.shape, as_sized(input.first, settings), 1);
    if (!part || !part->is_row || array.shape.front() == 1) continue;
    if (array.shape.front() == 0)
      throw bad_input("{} holds no chunks. Check the data.", array_of(array));
    if (counted == nullptr) counted = &array;
    if (array.shape.front() == counted->shape.front()) continue;
    throw bad_input(
        "{} has {}, but {} has {}. Give each input one row for each chunk. If every call takes an "
        "array whole, give its shape with --shape.",
        array_of(*counted), count_text(counted->shape.front(), "chunk"), array_of(array),
        array.shape.front());
  }
  return counted == nullptr ? 1 : static_cast<std::size_t>(counted->shape.front());
}

}  // namespace

std::size_t cut_into_chunks(std::span<SampleInput> inputs, const InputSettings& settings) {
  const std::size_t count = count_chunks(inputs, settings);
  for (SampleInput& input : inputs) {
    InputRecipe& array = input.first.recipe;
    const SamplePart part =
        chunk_in(array.shape, as_sized(input.first, settings), static_cast<std::int64_t>(count))
            .value_or(SamplePart{array.shape});
    check_shape({array.name, input.first.declared}, part.shape, settings, array_of(array),
                "Save one chunk, or many along the first axis.");
    input.is_shared = count > 1 && (!part.is_row || array.shape.front() <= 1);
    if (part.shape != array.shape) array.row = 0;
    input.set_shape(part.shape);
    if (count == 1) continue;
    input.first.reason += input.is_shared ? ", the same for every chunk"
                                          : fmt::format(", as a recording of {} chunks", count);
  }
  return count;
}

bool may_hold_samples(const Shape& shape, const ValueType& declared) {
  return part_of(shape, declared).has_value();
}

std::size_t cut_into_samples(std::span<SampleInput> inputs, bool is_one_of_many) {
  const auto fits_whole = [](const SampleInput& one) {
    return shape_fits(one.first.declared, one.first.recipe.shape);
  };
  std::vector<SamplePart> parts;
  const InputRecipe* counted = nullptr;
  for (const SampleInput& input : inputs) {
    const InputRecipe& array = input.first.recipe;
    const auto part = part_of(array.shape, input.first.declared);
    if (!part) {
      throw bad_input(
          "the input '{}' has the shape {} in the model, but {} is {}. Save it with the samples "
          "along the first axis, and the other axes in the model's order.",
          array.name, axes_text(input.first.declared.axes.value()), array_of(array),
          shape_text(array.shape));
    }
    if (!parts.emplace_back(*part).is_row) continue;
    if (counted == nullptr) counted = &array;
    if (array.shape.front() == counted->shape.front()) continue;
    // The first axes may be no batch, as with the nodes and the edges of a graph.
    if (is_one_of_many && std::ranges::all_of(inputs, fits_whole)) return 1;
    throw bad_input("{} has {}, but {} has {}. Every input needs one for each sample.",
                    array_of(*counted), count_text(counted->shape.front(), "sample"),
                    array_of(array), array.shape.front());
  }
  const auto count = counted == nullptr ? 1 : static_cast<std::size_t>(counted->shape.front());
  if (count == 0) throw bad_input("{} holds no samples. Check the data.", array_of(*counted));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].set_shape(parts[i].shape);
    inputs[i].is_shared = !parts[i].is_row && count > 1;
    if (inputs[i].is_shared) inputs[i].first.reason += ", the same for every sample";
  }
  return count;
}

}  // namespace ort_runner
