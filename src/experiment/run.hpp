#pragma once

#include "experiment/timed_process.hpp"

// A failure or an interrupt in any of these ends up in the record, beside whatever was measured
// before it.
namespace ort_runner {

// A prepared record's first process, and the passes that follow it.
void measure(Record& record, const Lab& lab, ProcessOptions options = {});

// Adds fresh processes until the record has as many as its schedule asks for, and then those that
// a memory gate needs.
void finish_repeats(Record& record, const Lab& lab);

}  // namespace ort_runner
