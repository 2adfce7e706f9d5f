#include "analysis/comparing/outputs/class_scores.hpp"

#include <fmt/format.h>

#include "analysis/comparing/outputs/numbers.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kTopK = 5;
constexpr std::size_t kMostUnnamedClasses = 1 << 15;
constexpr double kMostUpsetShare = 0.1;
constexpr double kFewestRowsForAShare = 20;

// In a row's own noise, a lead that rounding does not overturn.
constexpr double kClearLead = 8;
constexpr std::size_t kFewestClassesForNoise = 8;

// Without the axes of 1 that pooling leaves behind [N, C].
Shape shape_of_scores(const Tensor& tensor) {
  Shape shape = tensor.shape();
  if (shape.size() > 3 &&
      std::all_of(shape.begin() + 2, shape.end(), [](std::int64_t size) { return size == 1; })) {
    shape.resize(2);
  }
  return shape;
}

// Of the first row, which is enough to tell what kind of rows they are.
struct RowTraits {
  RowTraits(const Tensor& tensor, std::size_t width) {
    const Numbers values(tensor);
    Extent extent;
    double sum = 0;
    double exponentials = 0;
    double squares = 0;
    for (std::size_t i = 0; i < width; ++i) {
      if (!std::isfinite(values[i])) continue;
      extent.add(values[i]);
      sum += values[i];
      exponentials += std::exp(values[i]);
      squares += values[i] * values[i];
    }
    std::size_t faint = 0;
    for (std::size_t i = 0; i < width; ++i) {
      faint += std::abs(values[i]) * 64 < extent.largest() ? 1 : 0;
    }
    is_distribution = (extent.least >= 0 && std::abs(sum - 1) < 0.02) ||
                      (extent.most <= 0 && std::abs(exponentials - 1) < 0.002);
    is_unit_vector = std::abs(squares - 1) < 0.002;
    has_mixed_scales = faint * 2 > width;
  }

  bool is_distribution;
  bool is_unit_vector;
  bool has_mixed_scales;
};

std::vector<std::size_t> top_of_row(const Numbers& values, std::size_t start, std::size_t width,
                                    std::size_t k) {
  std::vector<std::pair<double, std::size_t>> ranked(width);
  for (std::size_t i = 0; i < width; ++i) {
    const double value = values[start + i];
    ranked[i] = {is_nan(value) ? std::numeric_limits<double>::infinity() : -value, start + i};
  }
  std::partial_sort(ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(k), ranked.end());
  std::vector<std::size_t> positions(k);
  for (std::size_t i = 0; i < k; ++i) positions[i] = ranked[i].second;
  return positions;
}

// The root mean square error of a row's other classes.
double noise_beside(std::size_t winner, std::size_t rival, const Numbers& wanted,
                    const Numbers& got, std::size_t width) {
  const std::size_t start = winner / width * width;
  double squares = 0;
  for (std::size_t i = start; i < start + width; ++i) {
    const double error = got[i] - wanted[i];
    if (i != winner && i != rival && std::isfinite(error)) squares += error * error;
  }
  return std::sqrt(squares / static_cast<double>(width - 2));
}

}  // namespace

bool looks_like_class_scores(std::string_view name, const Tensor& tensor) {
  const Shape shape = shape_of_scores(tensor);
  if (!holds_floats(tensor) || tensor.count() == 0 || shape.empty() || shape.size() > 3 ||
      shape.back() < 2) {
    return false;
  }
  const auto is_called = [lower = lower_case(name)](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
  };
  const auto width = static_cast<std::size_t>(shape.back());
  const RowTraits row(tensor, width);
  if (is_called({"embed", "hidden", "feat", "pool", "state", "box", "point", "landmark", "coord",
                 "audio", "wav", "mask", "depth", "atten", "latent", "vector"})) {
    return false;
  }
  if (row.is_distribution || is_called({"logit"})) return true;
  if (shape.size() == 3) return false;
  if (is_called({"prob", "class"})) return true;
  return width <= kMostUnnamedClasses && !row.is_unit_vector && !row.has_mixed_scales;
}

void Rankings::add(const Tensor& reference, const Tensor& actual, double rtol) {
  const Shape shape = shape_of_scores(reference);
  if (shape.empty() || shape.back() < 2) return;
  const auto width = static_cast<std::size_t>(shape.back());
  const std::size_t k = std::min(kTopK, width / 2);
  k_ = std::max(k_, k);
  const Numbers wanted(reference);
  const Numbers got(actual);
  const Extent extent = extent_of(reference);
  for (std::size_t start = 0; start < reference.count(); start += width) {
    const auto wanted_top = top_of_row(wanted, start, width, k);
    const auto got_top = top_of_row(got, start, width, k);
    ++rows_;
    for (const std::size_t position : got_top) {
      shared_places_ +=
          static_cast<double>(std::ranges::count(wanted_top, position)) / static_cast<double>(k);
    }
    const std::size_t winner = wanted_top.front();
    const std::size_t rival = got_top.front();
    same_winners_ += winner == rival ? 1 : 0;
    const double lead = wanted[winner] - wanted[rival];
    // A detector's rows of background have no winner to speak of.
    const bool is_faint = extent.may_be_probabilities() && wanted[winner] * 32 < extent.most;
    const bool is_upset = lead > rtol * (std::abs(wanted[winner]) + std::abs(wanted[rival]));
    if (is_faint || !is_upset) continue;
    ++upsets_;
    // The noise of small probabilities says nothing of that of large ones.
    if (width >= kFewestClassesForNoise && !extent.may_be_probabilities() &&
        lead > kClearLead * noise_beside(winner, rival, wanted, got, width)) {
      ++clear_upsets_;
    }
  }
}

void Rankings::write_figures(OutputError& error) const {
  if (rows_ == 0) return;
  error.k = static_cast<std::int64_t>(k_);
  error.top_1_agreement = same_winners_ / rows_;
  error.top_k_agreement = shared_places_ / rows_;
}

std::optional<std::string> Rankings::damage() const {
  const double allowed = kMostUpsetShare * rows_;
  const double chance = 2 * std::sqrt(allowed * (1 - kMostUpsetShare));
  const bool is_often = rows_ >= kFewestRowsForAShare && upsets_ > allowed + chance;
  if (!is_often && clear_upsets_ <= allowed) return std::nullopt;
  return fmt::format("picks another class in {:.0f} of {}", rows_ - same_winners_,
                     count_text(static_cast<std::uint64_t>(rows_), "row"));
}

}  // namespace ort_runner
