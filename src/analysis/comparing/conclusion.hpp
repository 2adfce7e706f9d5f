#pragma once

#include "result/comparison.hpp"

// A comparison's answer, in one sentence.
namespace ort_runner {

std::string compare_conclusion(const Cases& cases, double margin);
std::string tune_conclusion(const Comparison& tuning);

}  // namespace ort_runner
