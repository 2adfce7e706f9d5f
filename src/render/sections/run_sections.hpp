#pragma once

#include <string>
#include <string_view>

#include "core/json.hpp"
#include "render/document.hpp"

namespace ort_runner {

// A report of kind "run". In a terminal, most warnings stand beside the figures that they qualify.
// The other warnings, the error and the gates are not part of it.
Document run_document(const Json& report, Medium medium);

bool is_shown_beside_figures(std::string_view warning_code);

// The result in a sentence.
std::string run_verdict(const Json& report);

// A row for each of a report's inputs, with its reason.
Table inputs_table(const Json& inputs);

// The device, the time and the command, for a reader who was not there.
Section origin_section(const Json& report);

}  // namespace ort_runner
