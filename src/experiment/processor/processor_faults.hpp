#pragma once

#include <set>

#include "experiment/accuracy/evaluate.hpp"
#include "experiment/processor/replay.hpp"

// What a processor adds to a file's faults, or hides of them. Each is found by a trial.
namespace ort_runner {

inline constexpr const char* kExactProducts = "session.x64quantprecision";

struct ProcessorFaults {
  std::optional<HiddenOverflow> overflow;
  std::vector<std::set<std::string>> overflowing;  // then, its tensors in each stage
  bool saturates = false;
  std::vector<Warning> warnings;
};

// Looks for a float16 result beyond 65504 that would change the outputs if it were rounded.
void find_hidden_overflow(const Replay& replay, ProcessorFaults& faults);

// What a case does on all samples with the setting that keeps int8 products from saturating.
struct WithoutSaturation {
  std::string figures;                   // "keeps 987 of 1000 classes"
  std::optional<double> share_won_back;  // of the answers that it lost
};

// Tries that setting. It counts if it moves the outputs by a notable share of `known_error`, the
// power of their distance from the other case's, and wins back such a share of any lost answers.
void find_saturation(const Replay& replay, double sample_ms, double known_error,
                     const std::function<WithoutSaturation()>& without_it, ProcessorFaults& faults);

// It needs no model to be loaded, so a processor that is sound costs next to nothing.
bool does_processor_saturate(const Plan& plan, const Lab& lab);

void avoid_saturation(Plan& plan);

// For each case, which also gets the warnings. An interruption is noted in the evaluation.
std::vector<ProcessorFaults> add_processor_faults(const Study& study, Evaluation& evaluation,
                                                  const Lab& lab);

// The same for compared cases and their plans. Returns the interruption.
std::optional<Failure> add_processor_faults(std::span<const Plan* const> plans, Cases& cases,
                                            const Lab& lab);

}  // namespace ort_runner
