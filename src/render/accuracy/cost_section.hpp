#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

// Speed, memory and accuracy in one table. `names` gets what the cases are called there: their
// labels, or numbers where those are too long.
Section cost_section(const Accuracy& accuracy, Medium medium, Row& names);

std::string sqnr_cell(const OutputAccuracy& figures);

// Those that have nothing under their headings.
void drop_empty_columns(Table& table);

}  // namespace ort_runner
