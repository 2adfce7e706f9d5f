#pragma once

#include "analysis/suite/baseline.hpp"

namespace ort_runner {

struct PlannedBenchmark {
  std::string name;
  Kind kind = Kind::kRun;
  Options options;  // whose paths start at the file's folder
  ChangeRule rule;
};

struct SuitePlan {
  std::vector<PlannedBenchmark> benchmarks;  // those that --only chose
  Words names;                               // of all in the file
  std::vector<Warning> warnings;
};

// By a flag and then by its value in the file: the value to use in its place.
using Replacements = std::map<std::string, KeyValues>;

// Checks every key and value of the file, but opens no model. Throws an Error with the line.
SuitePlan plan_suite(const std::string& path, const Options& options,
                     const Replacements& replacements = {});

}  // namespace ort_runner
