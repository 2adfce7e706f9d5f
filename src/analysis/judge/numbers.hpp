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

// Calls `use` with a function from an index to that element. A loop over float32 then compiles
// with no branch on the type, which counts with a language model's millions of logits.
auto with_numbers(const Tensor& tensor, const auto& use) {
  if (tensor.type() != ElementType::kFloat32)
    return use([&](std::size_t i) { return element_at(tensor, i); });
  const auto* floats = reinterpret_cast<const float*>(tensor.bytes().data());
  return use([floats](std::size_t i) { return static_cast<double>(floats[i]); });
}

// Whether their values can stand for each other. The number of detections or tokens is one axis,
// and never the last of three: if another differs, the layout does.
inline bool have_one_form(const Tensor& a, const Tensor& b, bool counts_vary = false) {
  const Shape& ours = a.shape();
  const Shape& theirs = b.shape();
  if (ours.size() != theirs.size() || (ours.size() > 2 && ours.back() != theirs.back()))
    return false;
  int resized = 0;
  for (std::size_t axis = 0; axis < ours.size(); ++axis)
    resized += ours[axis] == theirs[axis] ? 0 : 1;
  return resized <= (counts_vary ? 1 : 0) &&
         (a.type() == b.type() || (holds_numbers(a) && holds_numbers(b)));
}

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

}  // namespace ort_runner
