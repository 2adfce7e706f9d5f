#include "inputs/samples/given_arrays.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "formats/npz.hpp"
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

void take_arrays(const std::string& path, std::span<const NpyHeader> arrays,
                 const InputSettings* settings, PlannedInput& input) {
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
  for (const NpyHeader& item : arrays) {
    if (type_held(path, item, recipe) != held) {
      throw bad_input("the items of '{}' in '{}' differ in type. Save them all as {}.", recipe.name,
                      path, type_name(recipe.type));
    }
    if (settings == nullptr) continue;
    check_shape({recipe.name, input.declared}, item.shape, *settings, "'" + path + "'",
                "Reshape it before saving.");
  }
  recipe.type = held;
  recipe.shape = arrays.front().shape;
}

std::vector<NpyHeader> point_at_file(const std::string& path, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  input.reason = read_from(path);
  const bool is_array = is_npy(MappedFile(path, "input file").bytes());
  if (is_array || recipe.key_type != ElementType::kUndefined) require_tensor(path, input);
  if (is_array) return {NpzArchive(recipe.archive.emplace(path)).rows("").header()};
  const FileHeader header = read_file_header(path, input.declared);
  recipe.file = path;
  recipe.entry = header.entry;
  recipe.items = header.items;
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

void check_shape(const ValueInfo& input, const Shape& shape, const InputSettings& settings,
                 std::string_view source, std::string_view advice) {
  if (!shape_fits(input.type, shape)) {
    throw bad_input("the input '{}' has the shape {} in the model, but {} in {}. {}", input.name,
                    axes_text(input.type.axes.value()), shape_text(shape), source, advice);
  }
  if (const auto given = settings.shapes.find(input.name);
      given != settings.shapes.end() && given->second != shape) {
    throw bad_input("--shape gives '{}' the shape {}, but it is {} in {}. Drop the --shape.",
                    input.name, shape_text(given->second), shape_text(shape), source);
  }
  check_against_dims(input, shape, settings.dims, source);
}

}  // namespace ort_runner
