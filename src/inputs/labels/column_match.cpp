#include "inputs/labels/column_match.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "inputs/labels/cells.hpp"

namespace ort_runner {

std::optional<std::string> plain_label(const std::string& cell, const ClassNames& classes) {
  if (const auto number = number_in_cell(cell)) return fmt::format("{}", *number);
  if (classes.contains(cell)) {
    try {
      return std::to_string(classes.number_of(cell, "a row"));
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  if (const auto mark = mark_in_cell(cell)) return *mark ? "1" : "0";
  return cell;
}

void ColumnMatch::add(const std::string& label, const std::string& other, double share) {
  const auto is_fraction = [](std::optional<double> number) {
    return number && *number != std::floor(*number);
  };
  const auto own_number = number_in_cell(label);
  const auto other_number = number_in_cell(other);
  ++rows_;
  agreements_ += label == other ? 1 : 0;
  by_chance_ += share;
  labels_have_fractions_ |= is_fraction(own_number);
  has_fractions_ |= is_fraction(other_number);
  if (label == other) return;
  is_text_ = is_text_ && own_number && !other_number;
  if (is_text_ && follows_labels_)
    follows_labels_ = text_by_label_.try_emplace(label, other).first->second == other;
}

// Cohen's kappa is above a third.
bool ColumnMatch::tracks() const { return (agreements_ - by_chance_) * 3 > rows_ - by_chance_; }

}  // namespace ort_runner
