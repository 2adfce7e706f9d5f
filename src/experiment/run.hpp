#pragma once

#include "core/record.hpp"
#include "report/console.hpp"
#include "report/output_folder.hpp"

namespace ort_runner {

// Measures a prepared record's case. A failure or an interrupt ends up in the record, beside
// whatever was measured before it.
void measure(Record& record, const OutputFolder& folder, Console& console);

}  // namespace ort_runner
