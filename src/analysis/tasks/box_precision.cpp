#include "analysis/tasks/box_precision.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/tasks/box_match.hpp"

namespace ort_runner {

void BoxPrecision::add(std::span<const Box> found, std::span<const Box> truths,
                       std::uint32_t order) {
  constexpr std::size_t kMostOfAClass = 100;
  const auto group = static_cast<std::uint8_t>(samples_++ % kJackknifeGroups);
  for (const Box& truth : truths) classes_[truth.label].truths.at(group) += truth.is_crowd ? 0 : 1;
  std::vector<std::uint16_t> is_taken(truths.size());
  std::map<std::int64_t, std::size_t> counts;
  for (const Box& box : found) {
    if (++counts[box.label] > kMostOfAClass) continue;
    std::vector<std::pair<std::size_t, double>> near;
    for (std::size_t i = 0; i < truths.size(); ++i) {
      if (truths[i].label == box.label) near.emplace_back(i, overlap_of(box, truths[i]));
    }
    Detection detection{.score = static_cast<float>(box.score), .order = order, .group = group};
    for (std::size_t step = 0; step < ByOverlap().size(); ++step) {
      const auto bit = static_cast<std::uint16_t>(1U << step);
      const double least = 0.5 + (static_cast<double>(step) * ((0.95 - 0.5) / 9));
      std::pair<std::size_t, double> best{truths.size(), least};
      bool is_in_crowd = false;
      for (const auto& [i, overlap] : near) {
        is_in_crowd |= truths[i].is_crowd && overlap >= least;
        if (!truths[i].is_crowd && (is_taken[i] & bit) == 0 && overlap >= best.second)
          best = {i, overlap};
      }
      if (best.first < truths.size()) {
        is_taken[best.first] |= bit;
        detection.is_right |= bit;
      } else if (is_in_crowd) {
        detection.is_in_crowd |= bit;
      }
    }
    classes_[box.label].detections.push_back(detection);
  }
}

// The best precision at or beyond each of 101 levels of recall.
double BoxPrecision::average(std::span<const Detection> sorted, double truths, std::size_t overlap,
                             std::size_t without_group) {
  std::vector<double> precisions;  // at each right detection
  double seen = 0;
  for (const Detection& one : sorted) {
    if (one.group == without_group || ((one.is_in_crowd >> overlap) & 1) != 0) continue;
    ++seen;
    if (((one.is_right >> overlap) & 1) != 0)
      precisions.push_back(static_cast<double>(precisions.size() + 1) / seen);
  }
  double sum = 0;
  double best = 0;
  for (int level = 100; level >= 0; --level) {
    for (; !precisions.empty() && static_cast<double>(precisions.size()) / truths >= level * 0.01;
         precisions.pop_back())
      best = std::max(best, precisions.back());
    sum += best;
  }
  return sum / 101;
}

std::vector<BoxPrecision::ByOverlap> BoxPrecision::means() const {
  std::vector<ByOverlap> means(1 + std::min(samples_, kJackknifeGroups));
  std::vector<double> classes(means.size());
  for (auto [label, one] : classes_) {
    std::ranges::stable_sort(one.detections, {}, [](const Detection& detection) {
      return std::pair(-detection.score, detection.order);
    });
    const double all = std::reduce(one.truths.begin(), one.truths.end());
    for (std::size_t i = 0; i < means.size(); ++i) {
      const double truths = all - (i > 0 ? one.truths.at(i - 1) : 0);
      if (truths == 0) continue;
      ++classes[i];
      for (std::size_t step = 0; step < means[i].size(); ++step) {
        const double own = average(one.detections, truths, step, i > 0 ? i - 1 : kJackknifeGroups);
        means[i].at(step) += (own - means[i].at(step)) / classes[i];
      }
    }
  }
  return means;
}

}  // namespace ort_runner
