#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace ort_runner {

// Evaluates an axis name such as "past + 1" or "floor(height/2)", as exporters write them: numbers,
// names, + - * / // %, brackets, floor, ceiling, min and max. Empty if it is no such expression.
std::optional<double> evaluate(std::string_view text,
                               const std::function<double(std::string_view)>& size_of);

}  // namespace ort_runner
