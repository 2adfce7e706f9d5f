#include "analysis/tasks/box_match.hpp"

#include <algorithm>
#include <cmath>

namespace ort_runner {

double overlap_of(const Box& box, const Box& other) {
  const auto area = [](const Box& one) { return (one.right - one.left) * (one.bottom - one.top); };
  const double width = std::min(box.right, other.right) - std::max(box.left, other.left);
  const double height = std::min(box.bottom, other.bottom) - std::max(box.top, other.top);
  // Two boxes without an area are the same only if they lie in the same place.
  if (width <= 0 || height <= 0) {
    const auto edges = [](const Box& b) { return std::tie(b.left, b.top, b.right, b.bottom); };
    return edges(box) == edges(other) ? 1 : 0;
  }
  const double common = width * height;
  return common / (other.is_crowd ? area(box) : area(box) + area(other) - common);
}

std::vector<Box> in_pixels(std::vector<Box> boxes, const Box& frame) {
  // A box may reach beyond its picture.
  const auto is_in_shares = [](const Box& box) { return std::max(box.right, box.bottom) <= 2; };
  if (!std::ranges::all_of(boxes, is_in_shares)) return boxes;
  for (Box& box : boxes) {
    for (double* x : {&box.left, &box.right}) *x = std::lerp(frame.left, frame.right, *x);
    for (double* y : {&box.top, &box.bottom}) *y = std::lerp(frame.top, frame.bottom, *y);
  }
  return boxes;
}

std::vector<Box> all_boxes_of(const Answer& answer) {
  std::vector<Box> boxes = answer.boxes;
  boxes.insert(boxes.end(), answer.faint_boxes.begin(), answer.faint_boxes.end());
  return boxes;
}

BoxPairs pair_boxes(std::span<const Box> wanted, std::span<const Box> found,
                    const std::function<bool(std::size_t, std::size_t)>& may_pair) {
  BoxPairs pairs(wanted.size());
  std::vector<bool> is_taken(found.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    double best = std::nextafter(0.5, 0.0);
    for (std::size_t j = 0; j < found.size(); ++j) {
      if (found[j].label != wanted[i].label || is_taken[j]) continue;
      const double overlap = overlap_of(wanted[i], found[j]);
      if (overlap <= best || (may_pair && !may_pair(i, j))) continue;
      best = overlap;
      pairs[i] = j;
    }
    if (const auto partner = pairs[i]) is_taken[*partner] = true;
  }
  return pairs;
}

double count_kept_boxes(const Answer& reference, const Answer& own, KeptAnswers& kept) {
  const std::vector<Box> wanted = all_boxes_of(reference);
  const std::vector<Box> found = all_boxes_of(own);
  const std::size_t answers = reference.boxes.size();
  const BoxPairs pairs = pair_boxes(wanted, found, [&](std::size_t i, std::size_t j) {
    if ((i < answers) == (j < own.boxes.size())) return i < answers;
    return std::abs(wanted[i].score - found[j].score) <= kHairOfConfidence;
  });
  std::map<std::int64_t, std::pair<double, double>> by_class;
  double same = 0;
  auto added = static_cast<double>(own.boxes.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].value_or(found.size()) < own.boxes.size()) --added;
    if (i >= answers) continue;
    auto& [all, still] = by_class[wanted[i].label];
    ++all;
    still += pairs[i] ? 1 : 0;
    same += pairs[i] ? 1 : 0;
  }
  for (const auto& [label, counts] : by_class) kept.add_class(label, counts.first, counts.second);
  kept.add(static_cast<double>(answers), same, added);
  const double either = static_cast<double>(answers) + added;
  return either > 0 ? same / either : 1;
}

}  // namespace ort_runner
