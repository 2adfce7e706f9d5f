#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor.hpp"
#include "result/comparison.hpp"

namespace ort_runner {

// By its shape, its name and its values. Top-1 means nothing for an image or an embedding.
bool looks_like_class_scores(std::string_view name, const Tensor& tensor);

// How far rows of class scores rank their classes alike.
class Rankings {
 public:
  // A change of winner that `rtol` allows is counted, but not held against the output.
  void add(const Tensor& reference, const Tensor& actual, double rtol);

  void write_figures(OutputError& error) const;

  // Says so if the winner changes more often, or more clearly, than rounding explains.
  std::optional<std::string> damage() const;

 private:
  double rows_ = 0;
  double same_winners_ = 0;
  double shared_places_ = 0;
  double upsets_ = 0;
  double clear_upsets_ = 0;
  std::size_t k_ = 0;
};

}  // namespace ort_runner
