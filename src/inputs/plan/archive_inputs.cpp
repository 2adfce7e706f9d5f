#include "inputs/plan/archive_inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/npz.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

using Names = std::set<std::string>;

// Each input's name, mapped to its array's.
using Match = std::map<std::string, std::string>;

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

void check_array(const std::string& path, NpyHeader array, const PlannedInput& input,
                 const InputSettings& settings) {
  const std::string& name = input.recipe.name;
  array.adopt(input.recipe.type);
  if (array.type != input.recipe.type) {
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
}

void require_container(Container held, const std::string& path, const PlannedInput& input) {
  if (input.recipe.container == held) return;
  throw bad_input(
      "the input '{}' is a {}, which cannot be read from '{}'. A sequence can be read from a .pb "
      "file; a map is always generated. Give the other inputs with --input.",
      input.recipe.name, type_name(input.declared), path);
}

std::string read_from(const std::string& path) {
  return fmt::format("read from {}", std::filesystem::path(path).filename().string());
}

}  // namespace

void match_file(const std::string& path, const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  if (recipe.key_type != ElementType::kUndefined) require_container(Container::kNone, path, input);
  const FileHeader header = read_file_header(path, input.declared);
  if (header.entry.empty()) require_container(Container::kNone, path, input);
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
  check_array(path, header.array, input, settings);
  recipe.shape = header.array.shape;
}

void match_archive(const std::string& path, const InputSettings& settings,
                   std::vector<PlannedInput>& inputs) {
  const NpzArchive archive(path);
  Names names;
  for (const PlannedInput& input : inputs) names.insert(input.recipe.name);
  const Match match = match_names(archive.names(), names);
  check_names(path, match, names);
  for (PlannedInput& input : inputs) {
    InputRecipe& recipe = input.recipe;
    require_container(Container::kNone, path, input);
    recipe.archive = path;
    recipe.entry = match.at(recipe.name);
    const NpyHeader array = archive.header(recipe.entry);
    check_array(path, array, input, settings);
    recipe.shape = array.shape;
    input.reason = read_from(path);
  }
}

}  // namespace ort_runner
