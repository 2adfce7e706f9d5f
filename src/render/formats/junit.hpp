#pragma once

#include "result/suite.hpp"

namespace ort_runner {

// A report, taken apart.
struct ReportParts {
  std::string name;
  std::string created_at;
  KeyValues tags;
  Words not_run;
  Benchmarks benchmarks;
};

// A test suite for each benchmark, with one test for each run or case and one for each gate.
std::string junit_text(const std::vector<ReportParts>& reports);

}  // namespace ort_runner
