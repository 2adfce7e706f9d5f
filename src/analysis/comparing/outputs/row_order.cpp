#include "analysis/comparing/outputs/row_order.hpp"

#include "analysis/comparing/outputs/numbers.hpp"

namespace ort_runner {
namespace {

// Rounding can move a row among those with nearly its sum, but not further than this.
constexpr std::size_t kRowsLookedAhead = 64;

std::vector<std::pair<double, std::size_t>> rows_by_sum(const Numbers& values, std::size_t rows,
                                                        std::size_t width) {
  std::vector<std::pair<double, std::size_t>> sums(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
      if (std::isfinite(values[i])) sum += std::abs(values[i]);
    }
    sums[row] = {sum, row};
  }
  std::ranges::sort(sums);
  return sums;
}

}  // namespace

bool has_same_rows_in_another_order(const Tensor& reference, const Tensor& actual, double rtol) {
  const auto axis =
      std::ranges::find_if(reference.shape(), [](std::int64_t size) { return size > 1; });
  if (axis == reference.shape().end() || reference.count() == 0) return false;
  const auto rows = static_cast<std::size_t>(*axis);
  const std::size_t width = reference.count() / rows;
  const Numbers wanted(reference);
  const Numbers got(actual);
  const double atol = rtol * std::min(extent_of(reference).largest(), 1.0);
  const auto are_alike = [&](std::size_t from, std::size_t to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_near = wanted[from + i] == got[to + i] ||
                           error_beyond(rtol, wanted[from + i], got[to + i]) <= atol;
      if (!is_near) return false;
    }
    return true;
  };
  if (are_alike(0, 0, reference.count())) return false;
  auto others = rows_by_sum(got, rows, width);
  std::span left(others);
  for (const auto& row : rows_by_sum(wanted, rows, width)) {
    const auto near = left.first(std::min(left.size(), kRowsLookedAhead));
    const auto twin = std::ranges::find_if(near, [&](const auto& other) {
      return are_alike(row.second * width, other.second * width, width);
    });
    if (twin == near.end()) return false;
    std::rotate(near.begin(), twin, twin + 1);
    left = left.subspan(1);
  }
  return true;
}

}  // namespace ort_runner
