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

Interval jackknife_interval(double drop, std::span<const double> drops_without) {
  if (drops_without.size() < 2) return {-1, 1};
  const auto groups = static_cast<double>(drops_without.size());
  const double mean = std::reduce(drops_without.begin(), drops_without.end()) / groups;
  double squares = 0;
  for (const double one : drops_without) squares += (one - mean) * (one - mean);
  const double reach =
      t_bound(0.05, drops_without.size() - 1) * std::sqrt(squares * (groups - 1) / groups);
  return {std::max(drop - reach, -1.0), std::min(drop + reach, 1.0)};
}

void RowChanges::Spread::add(double rows, double change) {
  ++groups;
  row_squares += rows * rows;
  change_squares += change * change;
  products += change * rows;
}

void RowChanges::add(double rows, double lost, double gained) {
  constexpr std::size_t kMostStretches = 64;
  if (rows == 0) return;
  rows_ += rows;
  lost_ += lost;
  gained_ += gained;
  if (!is_stream_) return by_sample_.add(rows, lost - gained);
  if (samples_ == kMostStretches * stretch_length_) {
    for (std::size_t i = 0; i < kMostStretches / 2; ++i) {
      const auto [a, b] = std::pair(stretches_[2 * i], stretches_[(2 * i) + 1]);
      stretches_[i] = {a.first + b.first, a.second + b.second};
    }
    stretches_.resize(kMostStretches / 2);
    stretch_length_ *= 2;
  }
  if (samples_++ % stretch_length_ == 0) stretches_.emplace_back();
  stretches_.back().first += rows;
  stretches_.back().second += lost - gained;
}

double RowChanges::effective_rows() const {
  // Beyond this, Student's bound is the normal one within 0.2%.
  constexpr double kMostFreedom = 1000;
  Spread spread = by_sample_;
  for (const auto& [rows, change] : stretches_) spread.add(rows, change);
  const auto [groups, row_squares, change_squares, products] = spread;
  if (groups >= rows_ || groups < 2) return groups;
  const double mean = (lost_ - gained_) / rows_;
  const double between = (change_squares - (2 * mean * products) + (mean * mean * row_squares)) *
                         groups / (groups - 1);
  const double if_independent = lost_ + gained_ - (mean * mean * rows_);
  // Where all changed alike, nothing says that they did so one by one.
  if (if_independent <= 0 && mean != 0) return groups;
  const double share = between > if_independent ? if_independent / between : 1;
  // Few samples also say little of how much they vary.
  const double doubt =
      kNormalBound / t_bound(0.05, static_cast<std::size_t>(std::min(groups - 1, kMostFreedom)));
  return std::clamp(rows_ * share * doubt * doubt, groups, rows_);
}

std::optional<TaskScore> RowChanges::score(std::string metric, double value,
                                           bool is_reference) const {
  if (rows_ == 0) return std::nullopt;
  TaskScore score{.metric = std::move(metric),
                  .value = value,
                  .labels = static_cast<std::uint64_t>(rows_),
                  .lost = static_cast<std::uint64_t>(lost_),
                  .gained = static_cast<std::uint64_t>(gained_)};
  if (is_reference) return score;
  score.effective_rows = effective_rows();
  score.drop = (lost_ - gained_) / rows_;
  // A text can have more errors than it has words.
  const double all = std::max(rows_, lost_ + gained_);
  const auto [low, high] = drop_interval(lost_ / all, gained_ / all, *score.effective_rows);
  score.drop_low = low * all / rows_;
  score.drop_high = high * all / rows_;
  return score;
}

}  // namespace ort_runner
