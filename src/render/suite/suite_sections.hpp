#pragma once

#include "render/document.hpp"
#include "result/suite.hpp"

namespace ort_runner {

Document suite_document(const Suite& suite, Medium medium);

// A suite has many gates, so a terminal only counts those that need no one's attention.
Section suite_gates_section(const Outcome& outcome, Medium medium);

}  // namespace ort_runner
