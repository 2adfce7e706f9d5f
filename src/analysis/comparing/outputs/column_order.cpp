#include "analysis/comparing/outputs/column_order.hpp"

#include <numeric>

#include "analysis/comparing/outputs/numbers.hpp"

namespace ort_runner {

// The nearest columns pair first, unless the order so far is nearly as good.
void ColumnOrder::choose_order() {
  const std::size_t width = order_.size();
  const auto distance_of = [&](const std::vector<std::size_t>& order) {
    double sum = 0;
    for (std::size_t i = 0; i < width; ++i) sum += distances_[(i * width) + order[i]];
    return sum;
  };
  double least = 0;
  for (std::size_t i = 0; i < width; ++i) {
    least += std::ranges::min(std::span(distances_).subspan(i * width, width));
  }
  if (distance_of(order_) <= 2 * least) return;
  std::vector<std::size_t> pairs(distances_.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::ranges::stable_sort(pairs, {}, [&](std::size_t pair) { return distances_[pair]; });
  std::vector<std::size_t> order(width, width);
  std::vector<bool> is_taken(width);
  for (const std::size_t pair : pairs) {
    if (order[pair / width] != width || is_taken[pair % width]) continue;
    order[pair / width] = pair % width;
    is_taken[pair % width] = true;
  }
  if (distance_of(order) < distance_of(order_)) order_ = std::move(order);
}

Tensor ColumnOrder::aligned(const Tensor& reference, const Tensor& actual) {
  const auto width = static_cast<std::size_t>(reference.shape().back());
  if (order_.size() != width) {
    order_.resize(width);
    std::iota(order_.begin(), order_.end(), 0);
    distances_.assign(width * width, 0);
  }
  const Numbers wanted(reference);
  const Numbers got(actual);
  for (std::size_t i = 0; i < reference.count(); ++i) {
    for (std::size_t column = 0; column < width; ++column) {
      const double gap = wanted[i] - got[i - (i % width) + column];
      if (std::isfinite(gap)) distances_[(i % width * width) + column] += gap * gap;
    }
  }
  choose_order();
  Tensor moved(actual.type(), actual.shape());
  const std::size_t size = actual.bytes().size() / actual.count();
  for (std::size_t i = 0; i < actual.count(); ++i) {
    std::ranges::copy(actual.bytes().subspan((i - (i % width) + order_[i % width]) * size, size),
                      moved.bytes().subspan(i * size).begin());
  }
  return moved;
}

}  // namespace ort_runner
