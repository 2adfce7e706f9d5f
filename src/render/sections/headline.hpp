#pragma once

#include "result/figures.hpp"
#include "result/result.hpp"

namespace ort_runner {

// The answer in one sentence, which starts with the sizes that it holds for.
std::string headline(const Result& result);

}  // namespace ort_runner
