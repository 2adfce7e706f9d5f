#pragma once

#include "result/accuracy.hpp"
#include "result/record.hpp"

namespace ort_runner {

// All that `optimize` found.
struct Optimized {
  Cases cases;  // the original, and the written file if that was measured
  std::vector<FileCandidate> frontier;
  Choice choice;
  std::optional<std::string> path;  // none if nothing could be written
  std::optional<Best> settings;     // from tuning the written file
  std::vector<Warning> warnings;
  std::optional<Failure> interrupt;
};

Comparison optimizing_of(Optimized found, const CompareSettings& settings);

// Gives the written file's case and the choice what its check found. `set_aside` samples were for
// calibration.
void note_check(const Accuracy& check, const std::optional<std::string>& why_rejected,
                std::size_t set_aside, ComparedCase& written, Choice& choice);

// For a run on files that have since been moved.
void move_paths(const std::string& from, const std::string& to, Run& run);

// A case's time over the baseline's as users feel it: for a language model, that of one token.
struct Speed {
  Verdict verdict = Verdict::kUndecided;
  std::optional<double> ratio;
  std::optional<double> ratio_low;
  std::optional<double> ratio_high;
  bool is_of_tokens = false;
};
Speed speed_of(const ComparedCase& one, double margin);

// "dynamic int8, with 6 nodes in float"
std::string mix_text(const Mix& mix);

// "a drop of 1 point", "99% agreement"
std::string budget_text(const AccuracyGates& budget);

}  // namespace ort_runner
