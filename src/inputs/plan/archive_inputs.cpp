#include "inputs/plan/archive_inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/npz.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/raw_input.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

using Names = std::set<std::string>;

// Each input's name, mapped to its array's.
using Match = std::map<std::string, std::string>;

void check_names(const std::string& path, const Match& match, const Names& inputs) {
  std::vector<std::string> held;
  std::vector<std::string> missing;
  std::vector<std::string> extra;
  for (const auto& [name, array] : match) {
    held.push_back(name);
    if (!inputs.contains(name)) extra.push_back(name);
  }
  for (const std::string& name : inputs) {
    if (!match.contains(name)) missing.push_back(name);
  }
  if (missing.empty() && extra.empty()) return;
  throw bad_input(
      "'{}' must hold every input of the model and nothing else.\n"
      "  the model takes:  {}\n"
      "  the file holds:   {}\n"
      "  missing:          {}\n"
      "  not in the model: {}\n"
      "Save it with numpy.savez(path, **{{name: array, ...}}).",
      path, list_text({inputs.begin(), inputs.end()}), list_text(held), list_text(missing),
      list_text(extra));
}

// Returns the array's own type.
ElementType check_array(const std::string& path, NpyHeader array, const PlannedInput& input,
                        const InputSettings& settings) {
  const std::string& name = input.recipe.name;
  array.adopt(input.recipe.type);
  if (array.type != input.recipe.type && !may_convert(array.type, input.recipe.type)) {
    const bool is_known = array.type != ElementType::kUndefined;
    throw bad_input(
        "the input '{}' is {} in the model, but {} in '{}'. Convert it with astype() "
        "before saving.",
        name, type_name(input.recipe.type),
        is_known ? type_name(array.type) : fmt::format("'{}'", array.descr), path);
  }
  if (input.declared.axes && !shape_fits(input.declared, array.shape)) {
    throw bad_input(
        "the input '{}' has the shape {} in the model, but {} in '{}'. Reshape it "
        "before saving.",
        name, axes_text(*input.declared.axes), shape_text(array.shape), path);
  }
  if (const auto given = settings.shapes.find(name);
      given != settings.shapes.end() && given->second != array.shape) {
    throw bad_input("--shape gives '{}' the shape {}, but it is {} in '{}'. Drop the --shape.",
                    name, shape_text(given->second), shape_text(array.shape), path);
  }
  check_against_dims({name, input.declared}, array.shape, settings.dims, fmt::format("'{}'", path));
  return array.type;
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

std::string read_from(const std::string& path) {
  return fmt::format("read from {}", std::filesystem::path(path).filename().string());
}

void take_array(const std::string& path, const NpyHeader& array, const InputSettings& settings,
                PlannedInput& input) {
  const ElementType held = check_array(path, array, input, settings);
  input.recipe.shape = array.shape;
  if (held == input.recipe.type) return;
  input.recipe.origin_type = held;
  input.reason += ", converted from " + type_name(held);
}

// Returns false, and changes nothing, for a file that says what it holds.
bool match_raw_file(const std::string& path, const InputSettings& settings, PlannedInput& input) {
  const MappedFile file(path, "input file");
  if (input.recipe.container != Container::kNone || describes_itself(path, file.bytes()))
    return false;
  InputRecipe& recipe = input.recipe;
  recipe.shape = raw_shape(path, file.bytes().size(), settings, input);
  recipe.file = path;
  recipe.entry = kRawEntry;
  input.reason = read_from(path) + (recipe.type == ElementType::kString
                                        ? ", as one string"
                                        : ", as raw " + type_name(recipe.type));
  return true;
}

// The names of the arrays that make up the input. None if it may be left out, and is.
Words arrays_of(const PlannedInput& input, const Match& match) {
  const InputRecipe& recipe = input.recipe;
  const auto part = [&](std::size_t i) { return part_name(recipe.name, recipe.container, i); };
  if (input.declared.may_be_absent() && !match.contains(part(0)) && !match.contains(part(1)))
    return {};
  Words names{part(0)};
  if (recipe.key_type != ElementType::kUndefined) names.push_back(part(1));
  while (recipe.container == Container::kSequence && match.contains(part(names.size()))) {
    names.push_back(part(names.size()));
  }
  return names;
}

void take_arrays(const std::string& path, const std::vector<NpyHeader>& arrays,
                 const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) {
    const NpyHeader& keys = arrays.front();
    if (keys.type != recipe.key_type || keys.shape.size() != 1 ||
        keys.shape != arrays.back().shape) {
      throw bad_input("the map '{}' in '{}' needs a list of {} keys, and as long a list of values",
                      recipe.name, path, type_name(recipe.key_type));
    }
    input.declared.axes.reset();
    return take_array(path, arrays.back(), settings, input);
  }
  take_array(path, arrays.front(), settings, input);
  recipe.items = std::ssize(arrays);
  for (const NpyHeader& item : arrays) {
    if (check_array(path, item, input, settings) == recipe.origin_type.value_or(recipe.type))
      continue;
    throw bad_input("the items of '{}' in '{}' differ in type. Give them all the model's, {}.",
                    recipe.name, path, type_name(recipe.type));
  }
}

}  // namespace

// A zipped folder puts its own name before every array's. Tensor names hold slashes too, so leading
// folders are dropped one at a time, and the reading with the most known names wins.
Match match_names(const std::vector<std::string>& arrays, const Names& inputs) {
  Match best;
  std::ptrdiff_t best_known = -1;
  const std::string first = arrays.empty() ? "" : arrays.front();
  for (std::size_t length = 0;;) {
    Match match;
    for (const std::string& array : arrays) match[array.substr(length)] = array;
    const auto known =
        std::ranges::count_if(inputs, [&](auto& name) { return match.contains(name); });
    if (known > best_known) {
      best = std::move(match);
      best_known = known;
    }
    length = first.find_first_of("/\\", length) + 1;
    const auto is_inside = [&](const std::string& array) {
      return array.starts_with(std::string_view(first).substr(0, length));
    };
    if (length == 0 || !std::ranges::all_of(arrays, is_inside)) return best;
  }
}

void match_file(const std::string& path, const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) require_tensor(path, input);
  if (match_raw_file(path, settings, input)) return;
  const FileHeader header = read_file_header(path, input.declared);
  if (header.entry.empty()) require_tensor(path, input);
  recipe.file = path;
  recipe.entry = header.entry;
  recipe.items = header.items;
  input.reason = read_from(path);
  if (header.items == 0 && input.declared.kind == ValueKind::kOptional) {
    recipe.container = Container::kAbsent;
    input.reason += ": absent";
    return;
  }
  if (header.items == 0) {
    throw bad_input(
        "'{}' holds an empty sequence, which ONNX Runtime's C interface cannot be given.", path);
  }
  take_array(path, header.array, settings, input);
}

Names names_in_archive(const std::string& path, const Names& inputs) {
  Names held;
  for (const auto& [name, array] : match_names(NpzArchive(path).names(), inputs)) held.insert(name);
  return held;
}

void match_archive(const std::string& path, const InputSettings& settings,
                   std::vector<PlannedInput>& inputs) {
  const NpzArchive archive(path);
  Names names;
  for (const PlannedInput& input : inputs) {
    names.insert(part_name(input.recipe.name, input.recipe.container, 0));
  }
  const Match match = match_names(archive.names(), names);
  names.clear();
  for (const PlannedInput& input : inputs) {
    for (const std::string& name : arrays_of(input, match)) names.insert(name);
  }
  check_names(path, match, names);
  for (PlannedInput& input : inputs) {
    InputRecipe& recipe = input.recipe;
    recipe.archive = path;
    const Words parts = arrays_of(input, match);
    if (parts.empty()) {
      recipe.container = Container::kAbsent;
      input.reason =
          fmt::format("left out, as in {}", std::filesystem::path(path).filename().string());
      continue;
    }
    const std::string& first = match.at(parts.front());
    recipe.entry = first.substr(0, first.size() - parts.front().size()) + recipe.name;
    input.reason = read_from(path);
    std::vector<NpyHeader> arrays;
    for (const std::string& part : parts) arrays.push_back(archive.header(match.at(part)));
    take_arrays(path, arrays, settings, input);
  }
}

}  // namespace ort_runner
