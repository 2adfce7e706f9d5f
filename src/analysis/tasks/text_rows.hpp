#pragma once

#include <algorithm>
#include <cstring>

#include "formats/elements.hpp"
#include "spec/made_text.hpp"

namespace ort_runner {

// A tensor as rows of scores, one row for each frame or token.
class TokenRows {
 public:
  explicit TokenRows(const Tensor& tensor)
      : tensor_(&tensor), width_(static_cast<std::size_t>(tensor.shape().back())) {}

  std::size_t count() const { return width_ == 0 ? 0 : tensor_->count() / width_; }

  std::vector<float> operator[](std::size_t row) const {
    std::vector<float> scores(width_);
    if (tensor_->type() == ElementType::kFloat32) {
      std::memcpy(scores.data(), &tensor_->bytes()[4 * row * width_], 4 * width_);
    } else {
      for (std::size_t i = 0; i < width_; ++i)
        scores[i] = static_cast<float>(element_at(*tensor_, (row * width_) + i));
    }
    return scores;
  }

  // -1 for a row with a NaN.
  Tokens winners() const {
    Tokens tokens;
    for (std::size_t row = 0; row < count(); ++row) {
      const std::vector<float> scores = (*this)[row];
      const bool has_nan = std::ranges::any_of(scores, [](float one) { return is_nan(one); });
      tokens.push_back(has_nan ? -1 : std::ranges::max_element(scores) - scores.begin());
    }
    return tokens;
  }

 private:
  const Tensor* tensor_;
  std::size_t width_;
};

// The logarithm of the sum of their exponentials.
inline double log_sum_of(const std::vector<float>& logits) {
  const float most = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - most);
  return most + std::log(sum);
}

}  // namespace ort_runner
