#pragma once

#include "render/document.hpp"
#include "result/run.hpp"

namespace ort_runner {

// In a terminal, most warnings stand beside the figures that they qualify. The other warnings, the
// error and the gates are not part of it.
Document run_document(const Run& run, Medium medium);

bool is_noted_in_terminal(const Run& run, const Warning& warning);

std::string provider_text(const Run& run);
std::string model_name(const Run& run);
std::string runtime_text(const RuntimeResult& runtime);

}  // namespace ort_runner
