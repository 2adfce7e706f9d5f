#pragma once

#include <functional>

#include "experiment/tune.hpp"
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

// A plain run, compare, tune, accuracy or optimize. Throws if it cannot start.
Measured measure_command(const Options& options, const OpenLab& open_lab);

// Also saves and prints the result, and returns the exit code.
int measure_and_publish(const Options& options, Console& console);

// What measure_command() chooses from, beside a plain run.
Measured measure_accuracy(const Options& options, const OpenLab& open_lab);
Measured measure_comparison(const Options& options, const OpenLab& open_lab);
Measured measure_tuning(const Options& options, const OpenLab& open_lab);
Measured measure_optimizing(const Options& options, const OpenLab& open_lab);

// Throws if `command`, which searches, was given several models or a flag for a single run.
void refuse_flags_of_one_run(const Options& options, std::string_view command);

// The search of `tune`, from a case that is ready.
TuneResult tune_case(const Case& defaults, const Options& options, CompareSettings settings,
                     const Lab& lab);

// Where the plan is a speech model's, gives each case the number of tokens that it writes for the
// recordings. Returns the note that says so.
std::optional<Warning> fit_tokens_to_speech(const Plan& plan, std::span<Case* const> cases,
                                            const Lab& lab);

}  // namespace ort_runner
