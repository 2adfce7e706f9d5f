#pragma once

#include <algorithm>
#include <cstring>
#include <limits>

#include "formats/elements.hpp"

namespace ort_runner {

inline bool holds_floats(const Tensor& tensor) {
  return element_kind(tensor.type()) == ElementKind::kFloat;
}

inline bool holds_numbers(const Tensor& tensor) {
  return element_kind(tensor.type()) != ElementKind::kOther;
}

inline bool have_same_elements(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && std::ranges::equal(a.bytes(), b.bytes()) &&
         std::ranges::equal(a.strings(), b.strings());
}

// A numeric tensor's elements, with no copy, and without the cost of decoding float32.
class Numbers {
 public:
  explicit Numbers(const Tensor& tensor)
      : tensor_(&tensor),
        floats_(tensor.type() == ElementType::kFloat32 ? tensor.bytes().data() : nullptr) {}

  double operator[](std::size_t index) const {
    if (floats_ == nullptr) return element_at(*tensor_, index);
    float value = 0;
    std::memcpy(&value, floats_ + (index * sizeof value), sizeof value);
    return value;
  }

 private:
  const Tensor* tensor_;
  const char* floats_;
};

struct NonFinite {
  explicit NonFinite(const Tensor& tensor) {
    if (!holds_floats(tensor)) return;
    const Numbers values(tensor);
    for (std::size_t i = 0; i < tensor.count(); ++i) {
      if (const double value = values[i]; !std::isfinite(value))
        ++(is_nan(value) ? nans : infinities);
    }
  }

  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

// Where some finite values lie.
struct Extent {
  // A sigmoid's approximation can overshoot by this much.
  static constexpr double kSlack = 1e-6;

  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  void add(const Extent& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }

  bool is_empty() const { return least > most; }
  double largest() const { return is_empty() ? 0 : std::max(std::abs(least), std::abs(most)); }
  double spread() const { return is_empty() ? 0 : most - least; }
  bool may_be_probabilities() const { return least >= -kSlack && most <= 1 + kSlack; }
};

inline Extent extent_of(const Tensor& tensor) {
  Extent extent;
  const Numbers values(tensor);
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    if (const double value = values[i]; std::isfinite(value)) extent.add(value);
  }
  return extent;
}

// Models rule out a class by giving it a huge negative score, which would drown every error in a
// sum of squares. Values below the result are such masks; it is minus infinity if there are none.
double mask_bound(const auto& values, std::size_t count) {
  constexpr double kMildestMask = -5e3;
  constexpr double kLeastGap = 10;
  double mildest = -std::numeric_limits<double>::infinity();
  double largest_other = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = values[i];
    if (value <= kMildestMask) {
      mildest = std::max(mildest, value);
    } else if (std::isfinite(value)) {
      largest_other = std::max(largest_other, std::abs(value));
    }
  }
  const bool stands_apart = largest_other > 0 && largest_other * kLeastGap < -mildest;
  return stands_apart ? mildest / 2 : -std::numeric_limits<double>::infinity();
}

// The part of an error that a relative tolerance leaves unexplained.
inline double error_beyond(double rtol, double wanted, double got) {
  return std::max(std::abs(got - wanted) - (rtol * std::abs(wanted)), 0.0);
}

}  // namespace ort_runner
