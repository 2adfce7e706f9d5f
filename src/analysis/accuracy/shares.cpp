#include "analysis/accuracy/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ort_runner {
namespace {

constexpr double kNormalBound = 1.959963984540054;

// Whether the answers rule out that the true drop is `drop`.
bool rules_out(double drop, double lost, double gained, double rows) {
  const double linear = -lost - gained + ((2 - lost + gained) * drop);
  const double root =
      std::sqrt(std::max((linear * linear) + (8 * gained * drop * (1 - drop)), 0.0));
  const double likeliest_gained = (root - linear) / 4;
  const double variance = ((2 * likeliest_gained) + (drop * (1 - drop))) / rows;
  return std::abs(lost - gained - drop) > kNormalBound * std::sqrt(std::max(variance, 0.0));
}

}  // namespace

Interval share_interval(double share, double rows) {
  const double weight = kNormalBound * kNormalBound / rows;
  const double middle = (share + (weight / 2)) / (1 + weight);
  const double reach =
      std::sqrt((weight * share * (1 - share)) + (weight * weight / 4)) / (1 + weight);
  return {std::clamp(middle - reach, 0.0, share), std::clamp(middle + reach, share, 1.0)};
}

Interval drop_interval(double lost, double gained, double rows) {
  const auto end_towards = [&](double outside) {
    double inside = lost - gained;
    for (int step = 0; step < 50; ++step) {
      const double middle = std::midpoint(inside, outside);
      (rules_out(middle, lost, gained, rows) ? outside : inside) = middle;
    }
    return inside;
  };
  return {end_towards(-1), end_towards(1)};
}

void RowChanges::add(double rows, double lost, double gained) {
  if (rows == 0) return;
  ++samples_;
  rows_ += rows;
  lost_ += lost;
  gained_ += gained;
  row_squares_ += rows * rows;
  change_squares_ += (lost - gained) * (lost - gained);
  products_ += (lost - gained) * rows;
}

double RowChanges::effective_rows() const {
  // Beyond this, Student's bound is the normal one within 0.2%.
  constexpr double kMostFreedom = 1000;
  if (samples_ == rows_ || samples_ < 2) return samples_;
  const double mean = (lost_ - gained_) / rows_;
  const double between = (change_squares_ - (2 * mean * products_) + (mean * mean * row_squares_)) *
                         samples_ / (samples_ - 1);
  const double if_independent = lost_ + gained_ - (mean * mean * rows_);
  const double share = between > if_independent ? if_independent / between : 1;
  // Few samples also say little of how much they vary.
  const double doubt =
      kNormalBound / t_bound(0.05, static_cast<std::size_t>(std::min(samples_ - 1, kMostFreedom)));
  return std::clamp(rows_ * share * doubt * doubt, samples_, rows_);
}

}  // namespace ort_runner
