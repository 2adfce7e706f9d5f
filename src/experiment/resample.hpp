#pragma once

#include "core/record.hpp"
#include "report/console.hpp"

namespace ort_runner {

// Times a measured record's case again in a fresh process, and appends the samples. Nothing else is
// read again. A failure or an interrupt ends up in the record.
void resample(Record& record, Console& console);

// Resamples until the record has as many processes as its schedule asks for.
void finish_repeats(Record& record, Console& console);

}  // namespace ort_runner
