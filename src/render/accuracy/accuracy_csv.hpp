#pragma once

#include "result/accuracy.hpp"

namespace ort_runner {

// A row for each output of each case.
std::string accuracy_csv(const Accuracy& accuracy, const std::string& created_at);

}  // namespace ort_runner
