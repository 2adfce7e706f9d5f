#pragma once

#include "analysis/suite/baseline.hpp"

namespace ort_runner {

struct PlannedBenchmark {
  std::string name;
  Kind kind = Kind::kRun;
  Options options;  // whose paths start at the file's folder
  ChangeRule rule;
  bool may_lengthen = false;  // since the user left the number of processes to the suite

  // Under ort_device, this throws if one of its files cannot be used.
  Options options_to_run(Host* host) const;

  PlannedBenchmark with_twice_the_processes() const;
};

struct SuitePlan {
  std::vector<PlannedBenchmark> benchmarks;  // those that --only chose
  Words names;                               // of all in the file
  std::vector<Warning> warnings;
};

// Checks every key and value of the file, but opens no model. Throws an Error with the line.
SuitePlan plan_suite(const std::string& path, const Options& options);

}  // namespace ort_runner
