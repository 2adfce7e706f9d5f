#pragma once

#include "core/json.hpp"
#include "render/document.hpp"

// What sets the cases of a comparison apart. `names` has what each case is called.
namespace ort_runner {

// In words that suit the objective, and marked if the outputs do not match.
std::string verdict_text(const Json& one_case, const Json& report);

Section outputs_section(const Json& cases, const Row& names);
// The figure that tune made smallest, where the table of cases lacks it.
Section objective_section(const Json& report, const Row& names);

Section differences_section(const Json& report, const Row& names);

// For cases that were paced, or called from several threads.
Section calls_section(const Json& cases, const Row& names);

void add_sweeps(const Json& report, Medium medium, Document& document);
void add_operator_differences(const Json& report, Medium medium, Document& document);

}  // namespace ort_runner
