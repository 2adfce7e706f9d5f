#include "inputs/plan/conversions.hpp"

#include <cmath>
#include <set>

#include "core/error.hpp"
#include "formats/elements.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/plan/shared_inputs.hpp"

namespace ort_runner {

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

bool may_convert(ElementType held, ElementType wanted) {
  const ElementKind from = element_kind(held);
  const ElementKind to = element_kind(wanted);
  if (from == ElementKind::kOther || to == ElementKind::kOther) return false;
  return (from == ElementKind::kFloat) == (to == ElementKind::kFloat) ||
         held == ElementType::kFloat64 || held == ElementType::kInt64;
}

void check_conversions(const InputPlan& plan, std::vector<Warning>& warnings) {
  std::set<std::string> converted;
  for (const auto& set : plan.all_sets()) {
    for (const InputRecipe& recipe : set) {
      if (!recipe.origin_type) continue;
      const std::string held = type_name(*recipe.origin_type);
      DataSet data = make_inputs({origin_of(recipe)});
      for (const Tensor* tensor : tensors_of_values(data.front())) {
        if (const auto misfit = first_misfit(*tensor, recipe.type)) {
          throw bad_input(
              "the input '{}' is {} in the model, but {} in '{}', and its value {} does not fit. "
              "Check the data, or convert it with astype() before saving.",
              recipe.name, type_name(recipe.type), held,
              recipe.file.value_or(recipe.archive.value_or("")), *misfit);
        }
      }
      converted.insert(
          fmt::format("'{}' from {} to {}", recipe.name, held, type_name(recipe.type)));
    }
  }
  if (converted.empty()) return;
  warnings.push_back(
      {"converted_input", fmt::format("Converted to the model's types, outside the timer: {}.",
                                      list_text({converted.begin(), converted.end()}))});
}

}  // namespace ort_runner
