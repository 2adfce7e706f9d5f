#include "inputs/plan/overrides.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/sizes/axes.hpp"

namespace ort_runner {
namespace {

bool is_named_raw(const std::string& path) {
  static const std::set<std::string> kRawExtensions{".bin", ".raw", ".dat"};
  return kRawExtensions.contains(lower_case(std::filesystem::path(path).extension().string()));
}

// The last open axis takes all the data, and the other open ones are 1.
std::optional<Shape> stretched(Shape shape, ElementType type, std::uint64_t size) {
  const auto last_open = std::ranges::find(shape.rbegin(), shape.rend(), kOpenSize);
  std::ranges::replace(shape, kOpenSize, 1);
  const std::uint64_t step = byte_size(type, shape).value_or(0);
  if (last_open != shape.rend() && step > 0) *last_open = static_cast<std::int64_t>(size / step);
  return byte_size(type, shape) == size ? std::optional(shape) : std::nullopt;
}

}  // namespace

Shape known_sizes(const InputSettings& settings, const ValueInfo& input) {
  if (const auto given = settings.shapes.find(input.name); given != settings.shapes.end()) {
    return given->second;
  }
  Shape shape;
  for (const Axis& axis : input.type.axes.value_or(std::vector<Axis>(1))) {
    const auto given = settings.dims.find(axis.name);
    shape.push_back(axis.is_open() && given != settings.dims.end() ? given->second : axis.size);
  }
  return shape;
}

Shape raw_shape(const std::string& path, std::uint64_t size, const InputSettings& settings,
                const PlannedInput& input) {
  const std::string& name = input.recipe.name;
  const ElementType type = input.recipe.type;
  const Shape known = known_sizes(settings, {name, input.declared});
  Shape smallest = known;
  std::ranges::replace(smallest, kOpenSize, 1);
  if (type == ElementType::kString && element_count(smallest) == 1) return smallest;

  const bool is_bytes = type == ElementType::kUint8;
  const bool is_row_of_bytes = is_bytes && known.size() <= 2;
  const auto filled = stretched(known, type, size);
  // A row of bytes takes an encoded image or sound, as the file is.
  if (filled && (is_row_of_bytes || (is_bytes && filled == smallest))) return *filled;
  if (type == ElementType::kString || (!is_named_raw(path) && !is_row_of_bytes)) {
    throw bad_input(
        "cannot read '{}' for the input '{}': it is not a .npy array or an ONNX TensorProto. Save "
        "the decoded values with numpy.save(path, array), or end the name of raw data in .bin.",
        path, name);
  }
  if (filled == smallest) return smallest;

  const std::string problem = fmt::format(
      "'{}' looks like raw data of {} bytes, and the input '{}' as {} {} takes {}.", path, size,
      name, type_name(type), shape_text(smallest), byte_size(type, smallest).value_or(0));
  const std::string convert = fmt::format(
      "If it has another type, such as numpy's float64 or int64, write it with "
      "array.astype('{}').tofile(path), or use numpy.save(path, array).",
      type_name(type));
  if (!filled) throw bad_input("{}\n{}", problem, convert);
  // Twice the rows and twice the precision have the same size, so only the user can tell.
  throw bad_input("{}\nIf it is {}, give its shape, as in --shape {}\n{}", problem, type_name(type),
                  shell_word(fmt::format("{}={}", name, fmt::join(*filled, "x"))), convert);
}

void warn_of_undecoded_files(const InputPlan& plan, const InputSettings& settings,
                             std::vector<Warning>& warnings) {
  for (const PlannedInput& input : plan.inputs) {
    const InputRecipe& recipe = input.recipe;
    if (!recipe.file || recipe.entry != kRawEntry || recipe.type != ElementType::kUint8 ||
        is_named_raw(*recipe.file) ||
        known_sizes(settings, {recipe.name, input.declared}) != Shape(2, kOpenSize) ||
        AxisVariable{input.declared.axes.value().front().name}.name_says_batch())
      continue;
    warnings.push_back(
        {"undecoded_input",
         fmt::format("The input '{}' got the bytes of '{}' as they are, in the shape {}. If the "
                     "model takes pixels, save the decoded ones with numpy.save(path, array). If "
                     "it decodes the file itself, say so with --shape {}",
                     recipe.name, *recipe.file, shape_text(recipe.shape),
                     shell_word(fmt::format("{}={}", recipe.name, fmt::join(recipe.shape, "x"))))});
  }
}

}  // namespace ort_runner
