#pragma once

#include "result/figures.hpp"
#include "result/suite.hpp"

namespace ort_runner {

// The notes for a row of a table, on what makes its figures mean less than they seem to.
Words doubt_labels(const Run& run);
Words doubt_labels(const ComparedCase& one);
Words doubt_labels(const Accuracy& accuracy, const AccuracyCase& one);

// For each run or case, and then each of its shapes. Times that pool several shapes are left out.
std::vector<NamedFigures> figures_of(const Benchmark& benchmark);

}  // namespace ort_runner
