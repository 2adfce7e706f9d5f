#pragma once

#include <cmath>
#include <cstdint>

#include "core/tensor.hpp"

// Single elements of numeric tensors, float8 and packed types included.
namespace ort_runner {

// Old C libraries make std::isnan return an int.
inline bool is_nan(double value) { return std::fpclassify(value) == FP_NAN; }

std::uint64_t bits_at(const Tensor& tensor, std::size_t index);
void set_bits(Tensor& tensor, std::size_t index, std::uint64_t bits);

// Between two tensors of one type, which may be strings.
void copy_elements(const Tensor& from, std::size_t first, Tensor& to, std::size_t place,
                   std::size_t count);

double decode(ElementType type, std::uint64_t bits);

// The bits of the nearest finite value that the type has.
std::uint64_t encode(ElementType type, double value);

// The same, but an infinity or NaN stays one in a float type of 16 bits or more.
std::uint64_t encode_or_keep_special(ElementType type, double value);

inline double element_at(const Tensor& tensor, std::size_t index) {
  return decode(tensor.type(), bits_at(tensor, index));
}

// The finite ends of the type's range.
double least_value(ElementType type);
double greatest_value(ElementType type);

// Rounds toward zero and saturates; NaN is 0.
std::int64_t to_integer(double value);

}  // namespace ort_runner
