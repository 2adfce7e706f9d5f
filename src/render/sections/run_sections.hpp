#pragma once

#include "render/document.hpp"
#include "result/run.hpp"

namespace ort_runner {

// In a terminal, most warnings stand beside the figures that they qualify. The other warnings, the
// error and the gates are not part of it.
Document run_document(const Run& run, Medium medium);

// The result in a sentence.
std::string run_verdict(const Run& run);

std::string model_name(const Run& run);
std::string runtime_text(const RuntimeResult& runtime);

// A row for each input, with its reason.
Table inputs_table(const std::vector<InputResult>& inputs);

}  // namespace ort_runner
