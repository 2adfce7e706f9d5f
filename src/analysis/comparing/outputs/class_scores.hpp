#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/comparing/outputs/numbers.hpp"
#include "result/comparison.hpp"

namespace ort_runner {

// Where an output has its classes.
enum class ScoreLayout : std::uint8_t {
  kRows,
  kMaps,             // on axis 1 of [N, C, H, W]
  kLoneProbability,  // one score that stands for two classes
  kLoneLogit,
};

struct ScoreKind {
  ScoreLayout layout = ScoreLayout::kRows;
  bool is_guessed = false;  // only its shape speaks for it
};

// By its shape, its name and its values. Top-1 means nothing for an image or an embedding.
std::optional<ScoreKind> kind_of_scores(std::string_view name, const Tensor& tensor);

// The scores of a tensor, row by row.
class ScoreRows {
 public:
  ScoreRows(const Tensor& tensor, ScoreLayout layout);

  std::size_t count() const { return count_; }
  std::vector<double> operator[](std::size_t row) const;
  std::size_t classes() const;

 private:
  Numbers values_;
  ScoreLayout layout_;
  std::size_t width_ = 1;
  std::size_t stride_ = 1;
  std::size_t count_ = 0;
};

std::size_t winner_among(const std::vector<double>& scores);
bool has_nan(const std::vector<double>& scores);

// The sum of squares around their mean, of the finite ones.
double squares_around_mean(const std::vector<double>& scores);

struct Winners {
  double rows = 0;
  double same = 0;
};

// How far rows of class scores rank their classes alike.
class Rankings {
 public:
  // A change of winner that `rtol` allows is counted, but not held against the output.
  Winners add(const Tensor& reference, const Tensor& actual, ScoreKind kind, double rtol);

  void write_figures(OutputError& error) const;

  // Says so if the winner changes more often, or more clearly, than rounding explains.
  std::optional<std::string> damage() const;

 private:
  struct ClassRows {
    double wanted = 0;
    double got = 0;
    double upsets = 0;
    double lost_leads = 0;  // in near ties
  };

  std::map<std::size_t, ClassRows> classes_;
  double rows_ = 0;
  double same_winners_ = 0;
  double shared_places_ = 0;
  double upsets_ = 0;
  double clear_upsets_ = 0;
  std::size_t k_ = 0;
};

}  // namespace ort_runner
