#include "inputs/samples/given_arrays.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

ElementType type_held(const std::string& path, NpyHeader array, const InputRecipe& wanted) {
  array.adopt(wanted.type);
  if (may_convert(array.type, wanted.type)) return array.type;
  throw bad_input(
      "the input '{}' is {} in the model, but {} in '{}'. Prepare the data as the model expects, "
      "and convert it with astype() before saving.",
      wanted.name, type_name(wanted.type),
      array.type == ElementType::kUndefined ? fmt::format("'{}'", array.descr)
                                            : type_name(array.type),
      path);
}

void require_tensor(const std::string& path, const PlannedInput& input) {
  const InputRecipe& recipe = input.recipe;
  if (recipe.container == Container::kNone) return;
  throw bad_input(
      "the input '{}' is a {}, which cannot be read from '{}'. Give --inputs an .npz archive in "
      "which it is the arrays '{}', '{}'{}; --save-inputs writes an example.",
      recipe.name, type_name(input.declared), path, part_name(recipe.name, recipe.container, 0),
      part_name(recipe.name, recipe.container, 1),
      recipe.container == Container::kSequence ? " and so on" : "");
}

}  // namespace

std::string read_from(const std::string& path) {
  return fmt::format("read from {}", std::filesystem::path(path).filename().string());
}

void take_arrays(const std::string& path, std::span<const NpyHeader> arrays, PlannedInput& input) {
  if (arrays.empty()) return;
  InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) {
    const NpyHeader& keys = arrays.front();
    if (keys.type != recipe.key_type || keys.shape.size() != 1 ||
        keys.shape != arrays.back().shape) {
      throw bad_input("the map '{}' in '{}' needs a list of {} keys, and as long a list of values",
                      recipe.name, path, type_name(recipe.key_type));
    }
    input.declared.axes.reset();
    arrays = arrays.last(1);
  }
  const ElementType held = type_held(path, arrays.front(), recipe);
  for (const NpyHeader& item : arrays.subspan(1)) {
    if (type_held(path, item, recipe) == held) continue;
    throw bad_input("the items of '{}' in '{}' differ in type. Save them all as {}.", recipe.name,
                    path, type_name(recipe.type));
  }
  recipe.type = held;
  recipe.shape = arrays.front().shape;
}

std::vector<NpyHeader> point_at_file(const std::string& path, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) require_tensor(path, input);
  const FileHeader header = read_file_header(path, input.declared);
  if (header.entry.empty()) require_tensor(path, input);
  recipe.file = path;
  recipe.entry = header.entry;
  recipe.items = header.items;
  input.reason = read_from(path);
  if (header.items > 0) return {header.array};
  if (input.declared.kind != ValueKind::kOptional) {
    throw bad_input(
        "'{}' holds an empty sequence, which cannot be fed through ONNX Runtime's C interface. "
        "Give the sequence at least one item.",
        path);
  }
  recipe.container = Container::kAbsent;
  input.reason += ": absent";
  return {};
}

void check_shapes(const std::string& path, std::span<const NpyHeader> arrays,
                  const PlannedInput& input, const InputSettings& settings) {
  const std::string& name = input.recipe.name;
  const auto given = settings.shapes.find(name);
  for (const NpyHeader& array : arrays) {
    if (input.declared.axes && !shape_fits(input.declared, array.shape)) {
      throw bad_input(
          "the input '{}' has the shape {} in the model, but {} in '{}'. Reshape it before saving.",
          name, axes_text(*input.declared.axes), shape_text(array.shape), path);
    }
    if (given != settings.shapes.end() && given->second != array.shape) {
      throw bad_input("--shape gives '{}' the shape {}, but it is {} in '{}'. Drop the --shape.",
                      name, shape_text(given->second), shape_text(array.shape), path);
    }
    check_against_dims({name, input.declared}, array.shape, settings.dims,
                       fmt::format("'{}'", path));
  }
}

}  // namespace ort_runner
