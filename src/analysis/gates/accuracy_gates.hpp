#pragma once

#include "result/accuracy.hpp"

namespace ort_runner {

// The report's limits against one candidate's figures.
std::vector<Gate> accuracy_gates(const Accuracy& accuracy, const AccuracyCase& one);

}  // namespace ort_runner
