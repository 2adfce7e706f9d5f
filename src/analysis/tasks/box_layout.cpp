#include "analysis/tasks/box_layout.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/tasks/box_match.hpp"

namespace ort_runner {
namespace {

// As Ultralytics does it: within each class.
std::vector<Box> without_duplicates(const std::vector<Box>& sorted) {
  constexpr std::size_t kMostBoxes = 300;
  constexpr double kMostOverlap = 0.7;
  std::vector<Box> kept;
  for (const Box& box : sorted) {
    const auto hides_it = [&](const Box& surer) {
      return surer.label == box.label && overlap_of(box, surer) > kMostOverlap;
    };
    if (std::ranges::none_of(kept, hides_it)) kept.push_back(box);
    if (kept.size() == kMostBoxes) break;
  }
  return kept;
}

}  // namespace

bool BoxLayout::fits_rows(SampleOutputs outputs) const {
  const BoxCells at(outputs, edges);
  const BoxCells score(outputs, scores);
  const BoxCells label(outputs, labels.value_or(scores));
  return at.all_rows([&](std::size_t row) {
    return score(row) >= -1 && score(row) <= 1 && label(row) == std::floor(label(row)) &&
           (score(row) <= threshold() || (at(row, 2) >= at(row, 0) && at(row, 3) >= at(row, 1)));
  });
}

std::vector<Box> BoxLayout::boxes(SampleOutputs outputs, double floor) const {
  const BoxCells at(outputs, edges);
  const BoxCells score(outputs, scores);
  const BoxCells label(outputs, labels.value_or(scores));
  const BoxCells objectness(outputs, scores.from(4));
  std::vector<Box> found;
  const auto take = [&](std::size_t row, std::size_t column, double confidence) {
    if (confidence <= floor) return;
    const std::size_t x = is_y_first ? 1 : 0;
    std::array edge{at(row, x), at(row, 1 - x), at(row, 2 + x), at(row, 3 - x)};
    if (const auto [cx, cy, width, height] = edge; is_centred)
      edge = {cx - (width / 2), cy - (height / 2), cx + (width / 2), cy + (height / 2)};
    if (!std::isfinite(confidence + edge[0] + edge[1] + edge[2] + edge[3])) return;
    const auto number = labels ? to_integer(label(row)) : static_cast<std::int64_t>(column);
    found.push_back({number + first_class, confidence, edge[0], edge[1], edge[2], edge[3]});
  };
  const std::size_t rows = std::min({at.rows, score.rows, label.rows});
  for (std::size_t row = 0; row < rows; ++row) {
    const double factor = scoring == Scores::kTimesObjectness ? objectness(row) : 1;
    std::size_t best = 0;
    double most = score(row);
    for (std::size_t column = 0; column < classes; ++column) {
      const double value = score(row, column);
      if (scoring == Scores::kSigmoids) take(row, column, 1 / (1 + std::exp(-value)));
      if (value > most || is_nan(value)) std::tie(best, most) = std::pair(column, value);
    }
    if (scoring == Scores::kSoftmax) {
      double sum = 0;
      for (std::size_t column = 0; column <= classes; ++column)
        sum += std::exp(score(row, column) - most);
      most = 1 / sum;
    }
    if (scoring != Scores::kSigmoids) take(row, best, most * factor);
  }
  std::ranges::stable_sort(found, std::greater(), &Box::score);
  if (needs_nms) return without_duplicates(found);
  return {found.begin(), found.begin() + static_cast<std::ptrdiff_t>(std::min(found.size(), rows))};
}

}  // namespace ort_runner
