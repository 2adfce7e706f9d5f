#pragma once

#include "spec/options.hpp"

// What comes between the flags and the plan: models are fetched, and data is prepared.
namespace ort_runner {

// Makes an hf:// model a folder or a file of this machine.
void fetch_model(Case& measured, const Options& options);

// Gives each case its model's files, and in `archives` the tensors of --data.
std::vector<LabelledCase> made_ready(std::vector<LabelledCase> cases, const Options& options);
Case made_ready(const Case& measured, const Options& options);

}  // namespace ort_runner
