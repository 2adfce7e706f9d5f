#include "inputs/plan/overrides.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "formats/elements.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "platform/file.hpp"
#include "rules/demand.hpp"

namespace ort_runner {
namespace {

// A whole number is also listed, since a double would round one beyond 2^53.
Domain parse_number(std::string_view text, const InputRecipe& input, std::string_view flag) {
  std::string word(trim(text));
  if (word == "true" || word == "True") word = "1";
  if (word == "false" || word == "False") word = "0";
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  const bool is_float = element_kind(input.type) == ElementKind::kFloat;
  if (word.empty() || *end != '\0' || !std::isfinite(value)) {
    throw bad_input("{} for '{}': '{}' is not a finite number{}", flag, input.name, text,
                    contains(text, "=") ? ". Give the flag once for each input." : "");
  }
  if (value < least_value(input.type) || value > greatest_value(input.type) ||
      (!is_float && value != std::floor(value))) {
    throw bad_input("{} for '{}': its type, {}, cannot hold {}", flag, input.name,
                    type_name(input.type), word);
  }
  Domain domain = exactly(value);
  if (!is_float && std::abs(value) >= 0x1p53) {
    std::int64_t whole = 0;
    if (const auto read = std::from_chars(word.data(), end, whole);
        read.ec != std::errc() || read.ptr != end) {
      throw bad_input("{} for '{}': give {} in plain digits, within the range of int64", flag,
                      input.name, word);
    }
    domain.integers = {whole};
  }
  return domain;
}

// Text can hold commas, so they make a list only if that fills a fixed size. JSON always does.
Words strings_in(std::string_view text, const ValueType& declared) {
  const Json list = trim(text).starts_with("[\"") ? Json::parse(text, nullptr, false) : Json();
  if (list.is_array() && std::ranges::all_of(list, &Json::is_string)) return list.get<Words>();
  const auto items = split(text, ',');
  const Shape shape = declared_shape(declared).value_or(Shape());
  const bool fills =
      element_count(shape) == items.size() || (!shape.empty() && shape.back() == std::ssize(items));
  if (items.size() == 1 || !fills) return {std::string(text)};
  Words strings;
  for (const std::string_view item : items) strings.emplace_back(trim(item));
  return strings;
}

void set_value(std::string_view text, InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  input.reason = fmt::format("{} (--value)", text);
  if (recipe.type == ElementType::kString) {
    const Words strings = strings_in(text, input.declared);
    for (const std::string& word : strings) recipe.values.domains.push_back({.words = {word}});
    if (contains(text, ",")) input.reason += ", as " + count_text(strings.size(), "string");
  } else if (input.declared.kind == ValueKind::kOptional && lower_case(trim(text)) == "none") {
    recipe.container = Container::kAbsent;
    input.reason = "left out (--value)";
  } else {
    text = trim(text);
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    for (const std::string_view item : split(text, ',')) {
      recipe.values.domains.push_back(parse_number(item, recipe, "--value"));
    }
  }
  const auto& axes = input.declared.axes;
  if (recipe.values.domains.size() > 1 && axes && axes->size() == 1 && axes->front().is_open() &&
      !settings.dims.contains(axes->front().name)) {
    settings.shapes.emplace(recipe.name, Shape{std::ssize(recipe.values.domains)});
  }
}

void set_range(std::string_view text, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos || contains(text, "...") ||
      recipe.type == ElementType::kString) {
    throw bad_input(
        "--range for '{}': expected LO..HI, such as 0..99 or -1.5..1.5, for an input of numbers",
        recipe.name);
  }
  const double low = parse_number(text.substr(0, dots), recipe, "--range").low;
  const double high = parse_number(text.substr(dots + 2), recipe, "--range").low;
  const bool is_float = element_kind(recipe.type) == ElementKind::kFloat;
  if (low > high) {
    throw bad_input("--range for '{}': {} is empty. Put the lower end first.", recipe.name, text);
  }
  if (!is_float && std::max(-low, high) > 0x1p53) {
    throw bad_input("--range for '{}': the ends must lie within 2^53 of zero", recipe.name);
  }
  recipe.values = {{{.low = low, .high = high, .whole = !is_float}}};
  input.reason = is_float
                     ? fmt::format("random in [{}, {}) (--range)", low, high)
                     : fmt::format("random in {}..{} (--range)", to_integer(low), to_integer(high));
}

void set_file(const std::string& path, const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  const MappedFile file(path, "input file");
  if (recipe.container != Container::kNone || describes_itself(path, file.bytes())) {
    take_arrays(path, point_at_file(path, input), &settings, input);
    return convert_to(element_type_in(input.declared), input);
  }
  recipe.shape = raw_shape(path, file.bytes().size(), settings, input);
  recipe.file = path;
  recipe.entry = kRawEntry;
  input.reason = read_from(path) + (recipe.type == ElementType::kString
                                        ? ", as one string"
                                        : ", as raw " + type_name(recipe.type));
}

}  // namespace

std::vector<bool> apply_overrides(InputSettings& settings, std::vector<PlannedInput>& inputs) {
  std::vector<bool> is_set(inputs.size());
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const PlannedInput& input : inputs) names.push_back(input.recipe.name);
  const auto input_named = [&](std::string_view flag, const std::string& name) -> PlannedInput& {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) {
      throw bad_input("{} names '{}', which is not an input of the model. Its inputs: {}", flag,
                      name, list_text(names));
    }
    if (is_set[index]) {
      throw bad_input("'{}' is set by more than one of --input, --value and --range. Keep one.",
                      name);
    }
    if (inputs[index].recipe.key_type != ElementType::kUndefined) {
      const Container container = inputs[index].recipe.container;
      throw bad_input(
          "{} cannot set '{}', which is a map. Give --inputs an .npz archive in which it is the "
          "arrays '{}' and '{}'; --save-inputs writes an example.",
          flag, name, part_name(name, container, 0), part_name(name, container, 1));
    }
    is_set[index] = true;
    return inputs[index];
  };
  for (const auto& [name, path] : settings.files) {
    PlannedInput& input = input_named("--input", name);
    set_file(path, settings, input);
    if (input.recipe.container != Container::kAbsent) settings.shapes[name] = input.recipe.shape;
  }
  for (const auto& [name, text] : settings.values) {
    set_value(text, settings, input_named("--value", name));
  }
  for (const auto& [name, text] : settings.ranges) set_range(text, input_named("--range", name));
  return is_set;
}

void check_value_count(const PlannedInput& input) {
  const InputRecipe& recipe = input.recipe;
  const std::size_t count = recipe.values.domains.size();
  if (count <= 1 || element_count(recipe.shape) == count) return;
  if (!recipe.shape.empty() && std::cmp_equal(recipe.shape.back(), count)) return;
  throw bad_input(
      "--value gives '{}' {} values, but its shape is {}. Give one value, one for each position of "
      "the last axis, or all of them.",
      recipe.name, count, shape_text(recipe.shape));
}

}  // namespace ort_runner
