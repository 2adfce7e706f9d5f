#include "inputs/plan/conversions.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "formats/elements.hpp"
#include "inputs/data/data_source.hpp"

namespace ort_runner {
namespace {

std::vector<Tensor*> tensors_of_values(NamedTensor& input) {
  std::vector<Tensor*> tensors;
  if (input.container == Container::kNone || input.container == Container::kSequence) {
    tensors.push_back(&input.tensor);
  }
  for (Tensor& tensor : input.rest) tensors.push_back(&tensor);
  return tensors;
}

std::optional<double> first_misfit(const Tensor& tensor, ElementType wanted) {
  const bool is_float = element_kind(wanted) == ElementKind::kFloat;
  const bool may_round = is_float && element_kind(tensor.type()) == ElementKind::kFloat;
  const double least = least_value(wanted);
  const double greatest = greatest_value(wanted);
  const auto fits = [&](double value) {
    if (!std::isfinite(value)) return is_float && element_bits(wanted) >= 16;
    if (value < least || value > greatest) return false;
    if (may_round) return true;
    // Conversions go through a double, which holds no larger integer exactly.
    return std::abs(value) < 0x1p53 &&
           value == (is_float ? decode(wanted, encode(wanted, value)) : std::floor(value));
  };
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    if (const double value = element_at(tensor, i); !fits(value)) return value;
  }
  return std::nullopt;
}

}  // namespace

ElementType element_type_in(const ValueType& type) {
  return type.contained.empty() ? type.element : element_type_in(type.contained.front());
}

bool may_convert(ElementType held, ElementType wanted) {
  if (held == wanted) return true;
  const ElementKind from = element_kind(held);
  const ElementKind to = element_kind(wanted);
  if (from == ElementKind::kOther || to == ElementKind::kOther) return false;
  return (from == ElementKind::kFloat) == (to == ElementKind::kFloat) ||
         held == ElementType::kFloat64 || held == ElementType::kInt64;
}

void convert_to(ElementType wanted, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  const ElementType held = std::exchange(recipe.type, wanted);
  if (held == wanted || recipe.origin_type) return;
  recipe.origin_type = held;
  input.reason += ", converted from " + type_name(held);
}

InputRecipe origin_of(InputRecipe recipe) {
  recipe.name = std::exchange(recipe.origin_name, std::nullopt).value_or(recipe.name);
  recipe.type = std::exchange(recipe.origin_type, std::nullopt).value_or(recipe.type);
  return recipe;
}

void check_fit(NamedTensor& input, ElementType wanted, std::string_view source) {
  for (const Tensor* tensor : tensors_of_values(input)) {
    const auto misfit = first_misfit(*tensor, wanted);
    if (!misfit) continue;
    throw bad_input(
        "the input '{}' is {} in the model, but {} in {}, and its value {} does not fit. Check the "
        "data, or convert it with astype() before saving.",
        input.name, type_name(wanted), type_name(tensor->type()), source, *misfit);
  }
}

void convert_values(NamedTensor& input, ElementType wanted) {
  for (Tensor* tensor : tensors_of_values(input)) {
    Tensor converted(wanted, tensor->shape());
    std::ranges::fill(converted.bytes(), 0);
    for (std::size_t i = 0; i < tensor->count(); ++i)
      set_bits(converted, i, encode_or_keep_special(wanted, element_at(*tensor, i)));
    *tensor = std::move(converted);
  }
}

void check_conversions(const InputPlan& plan, std::vector<Warning>& warnings) {
  std::set<std::string> converted;
  InputMaker maker;
  for (const auto& set : plan.all_sets()) {
    for (const InputRecipe& recipe : set) {
      if (!recipe.origin_type) continue;
      check_fit(maker.make({origin_of(recipe)}).front(), recipe.type,
                fmt::format("'{}'", recipe.file.value_or(recipe.archive.value_or(""))));
      converted.insert(fmt::format("'{}' from {} to {}", recipe.name,
                                   type_name(*recipe.origin_type), type_name(recipe.type)));
    }
  }
  if (converted.empty()) return;
  warnings.push_back(
      {"converted_input",
       fmt::format("The data is converted to the model's types before it is timed: {}.",
                   list_text({converted.begin(), converted.end()}))});
}

}  // namespace ort_runner
