#pragma once

#include "core/tensor.hpp"

namespace ort_runner {

// Whether two numeric tensors of one shape differ only by the order along their first axis that is
// longer than 1. Values may be apart by `rtol`.
bool has_same_rows_in_another_order(const Tensor& reference, const Tensor& actual, double rtol);

}  // namespace ort_runner
