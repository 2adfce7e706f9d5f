#pragma once

#include <vector>

#include "rules/loop/flow.hpp"

namespace ort_runner {

// The operands that set the shape of a result and are computed from `value`. Those that a layer
// computes are left out, since the data decides there.
std::vector<Operand> sizing_operands(const Flow& flow, ValueId value);

}  // namespace ort_runner
