#include "analysis/comparing/outputs/class_scores.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kTopK = 5;
constexpr std::size_t kMostUnnamedClasses = 1 << 15;
constexpr double kMostUpsetShare = 0.1;
constexpr double kFewestRowsForAShare = 20;

constexpr double kFewestRowsOfAClass = 10;

// Leads that are near ties: of a probability, and as a share of the deviation of a row's scores.
constexpr double kNearTieOfProbabilities = 0.1;
constexpr double kNearTieShare = 0.15;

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
  explicit RowTraits(const std::vector<double>& values) {
    const std::size_t width = values.size();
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

// The first of equal values wins, and NaN ranks with minus infinity.
std::vector<std::size_t> top_of_row(const std::vector<double>& values, std::size_t k) {
  const auto score_at = [&](std::size_t i) {
    return is_nan(values[i]) ? -std::numeric_limits<double>::infinity() : values[i];
  };
  std::vector<std::size_t> top;
  double lowest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (top.size() == k) {
      if (!(values[i] > lowest)) continue;
      top.pop_back();
    }
    top.insert(std::ranges::upper_bound(top, score_at(i), std::greater(), score_at), i);
    lowest = score_at(top.back());
  }
  return top;
}

// The root mean square error of a row's other classes.
double noise_beside(std::size_t winner, std::size_t rival, const std::vector<double>& wanted,
                    const std::vector<double>& got) {
  const std::size_t width = wanted.size();
  double squares = 0;
  for (std::size_t i = 0; i < width; ++i) {
    const double error = got[i] - wanted[i];
    if (i != winner && i != rival && std::isfinite(error)) squares += error * error;
  }
  return std::sqrt(squares / static_cast<double>(width - 2));
}

}  // namespace

std::optional<ScoreKind> kind_of_scores(std::string_view name, const Tensor& tensor) {
  using enum ScoreLayout;
  const Shape shape = shape_of_scores(tensor);
  const auto is_called = [lower = lower_case(name)](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
  };
  if (!holds_floats(tensor) || tensor.count() == 0 || shape.size() > 4 ||
      is_called({"embed", "hidden", "feat", "pool", "state", "box", "point", "landmark", "coord",
                 "audio", "wav", "mask", "depth", "atten", "latent", "vector"})) {
    return std::nullopt;
  }
  if (tensor.count() == 1 || (shape.size() == 2 && shape.back() == 1)) {
    if (is_called({"logit"})) return ScoreKind{kLoneLogit};
    if (extent_of(tensor).may_be_probabilities()) return ScoreKind{kLoneProbability};
    return std::nullopt;
  }
  const ScoreLayout layout = shape.size() == 4 ? kMaps : kRows;
  const std::vector<double> first = ScoreRows(tensor, layout)[0];
  if (first.size() < 2) return std::nullopt;
  const RowTraits row(first);
  if (row.is_distribution || is_called({"logit"})) return ScoreKind{layout};
  if (layout == kMaps && is_called({"seg", "class"})) return ScoreKind{layout, true};
  if (shape.size() > 2) return std::nullopt;
  if (is_called({"prob", "class"})) return ScoreKind{layout};
  if (first.size() > kMostUnnamedClasses || row.is_unit_vector || row.has_mixed_scales) {
    return std::nullopt;
  }
  return ScoreKind{layout, true};
}

ScoreRows::ScoreRows(const Tensor& tensor, ScoreLayout layout) : values_(tensor), layout_(layout) {
  if (tensor.count() == 0) return;
  const Shape shape = shape_of_scores(tensor);
  if (layout == ScoreLayout::kMaps && shape.size() == 4) {
    width_ = static_cast<std::size_t>(shape[1]);
    stride_ = static_cast<std::size_t>(shape[2] * shape[3]);
  } else if ((layout == ScoreLayout::kMaps || layout == ScoreLayout::kRows) && !shape.empty()) {
    width_ = static_cast<std::size_t>(shape.back());
  }
  count_ = tensor.count() / width_;
}

std::vector<double> ScoreRows::operator[](std::size_t row) const {
  if (layout_ == ScoreLayout::kLoneProbability) return {1 - values_[row], values_[row]};
  if (layout_ == ScoreLayout::kLoneLogit) return {0, values_[row]};
  const std::size_t start = (row / stride_ * stride_ * width_) + (row % stride_);
  std::vector<double> scores(width_);
  for (std::size_t i = 0; i < width_; ++i) scores[i] = values_[start + (i * stride_)];
  return scores;
}

std::size_t ScoreRows::classes() const {
  return layout_ == ScoreLayout::kRows || layout_ == ScoreLayout::kMaps ? width_ : 2;
}

std::size_t winner_among(const std::vector<double>& scores) {
  return top_of_row(scores, 1).front();
}

bool has_nan(const std::vector<double>& scores) { return std::ranges::any_of(scores, is_nan); }

double squares_around_mean(const std::vector<double>& scores) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double score : scores) {
    if (!std::isfinite(score)) continue;
    ++count;
    sum += score;
    squares += score * score;
  }
  return count > 0 ? std::max(squares - (sum * sum / count), 0.0) : 0;
}

Winners Rankings::add(const Tensor& reference, const Tensor& actual, ScoreKind kind, double rtol) {
  const ScoreRows references(reference, kind.layout);
  const ScoreRows actuals(actual, kind.layout);
  const Extent extent = extent_of(reference);
  const bool are_probabilities = extent.may_be_probabilities();
  Winners agreement;
  for (std::size_t row = 0; row < references.count(); ++row) {
    const std::vector<double> wanted = references[row];
    const std::vector<double> got = actuals[row];
    const std::size_t width = wanted.size();
    if (width < 2) break;
    const std::size_t k = std::min(kTopK, width / 2);
    k_ = std::max(k_, k);
    const auto wanted_top = top_of_row(wanted, k);
    const auto got_top = top_of_row(got, k);
    ++rows_;
    std::ptrdiff_t shared = 0;
    for (const std::size_t position : got_top) shared += std::ranges::count(wanted_top, position);
    shared_places_ += static_cast<double>(shared) / static_cast<double>(k);
    const std::size_t winner = wanted_top.front();
    const std::size_t rival = got_top.front();
    // A row of NaN has no winner, though it is given the first.
    const double same = winner == rival && has_nan(got) == has_nan(wanted) ? 1 : 0;
    same_winners_ += same;
    agreement = {agreement.rows + 1, agreement.same + same};
    // A detector's rows of background have no winner to speak of.
    if (are_probabilities && wanted[winner] * 32 < extent.most) continue;
    const double lead = wanted[winner] - wanted[rival];
    ++classes_[winner].wanted;
    if (rival == winner) {
      ++classes_[winner].got;
      continue;
    }
    const double near_tie =
        are_probabilities && !kind.is_guessed
            ? kNearTieOfProbabilities
            : kNearTieShare * std::sqrt(squares_around_mean(wanted) / static_cast<double>(width));
    const bool is_upset = lead > rtol * (std::abs(wanted[winner]) + std::abs(wanted[rival])) &&
                          (!kind.is_guessed || lead > near_tie);
    ++classes_[is_upset ? rival : winner].got;
    if (!is_upset) continue;
    ++upsets_;
    ++classes_[winner].upsets;
    classes_[winner].lost_leads += lead / near_tie;
    // The noise of small probabilities says nothing of that of large ones.
    if (width >= kFewestClassesForNoise && !are_probabilities &&
        lead > kClearLead * noise_beside(winner, rival, wanted, got)) {
      ++clear_upsets_;
    }
  }
  return agreement;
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
  if (is_often || clear_upsets_ > allowed) {
    return fmt::format("picks another class in {:.0f} of {}", rows_ - same_winners_,
                       count_text(static_cast<std::uint64_t>(rows_), "row"));
  }
  for (const auto& [index, rows] : classes_) {
    // Under half by two standard deviations.
    const bool is_lost = rows.got < (rows.wanted / 2) - std::sqrt(rows.wanted);
    if (rows.wanted >= kFewestRowsOfAClass && is_lost && rows.lost_leads > rows.upsets) {
      return fmt::format("picks class {} in {:.0f} of the rows, and the reference in {:.0f}", index,
                         rows.got, rows.wanted);
    }
  }
  return std::nullopt;
}

}  // namespace ort_runner
