#pragma once

#include "experiment/accuracy/sample_run.hpp"
#include "inputs/samples/token_model.hpp"
#include "spec/task_facts.hpp"

// What sets the accuracy of a language model apart.
namespace ort_runner {

// One for each plan, which it wires for scoring; or none, if the cases are ordinary models.
// Throws if they cannot be taken either way.
std::vector<TokenModel> wire_language_models(std::span<Plan> plans,
                                             const AccuracySettings& settings);

// Throws if the subject's model has no room for the samples.
void check_token_lengths(const Subject& subject, const SampleSet& samples);

// From the reference's outputs for the first sample. A model that turns out to see the tokens that
// it would predict generates none, and its samples lose their labels.
void settle_language(Study& study, SampleRun& run, std::span<const NamedTensor> outputs,
                     TaskFacts& facts);

}  // namespace ort_runner
