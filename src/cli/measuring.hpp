#pragma once

#include <functional>

#include "experiment/lab.hpp"
#include "result/record.hpp"
#include "result/suite.hpp"

// The commands that measure, apart from what becomes of their results.
namespace ort_runner {

struct Measured {
  Kind kind = Kind::kRun;
  Measurement body;
  std::optional<Failure> failure;  // of a plain run, or an interrupt
};

// Called once the models and inputs have proved sound, with the warnings about them.
using OpenLab = std::function<Lab(bool with_traces, const std::vector<Warning>& warnings)>;

// A plain run, compare, tune or accuracy. Throws if it cannot start.
Measured measure_command(const Options& options, const OpenLab& open_lab);

// Also saves and prints the result, and returns the exit code.
int measure_and_publish(const Options& options, Console& console);

// What measure_command() chooses from, beside a plain run.
Measured measure_accuracy(const Options& options, const OpenLab& open_lab);
Measured measure_comparison(const Options& options, const OpenLab& open_lab);
Measured measure_tuning(const Options& options, const OpenLab& open_lab);

}  // namespace ort_runner
