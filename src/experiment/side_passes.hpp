#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

// Work that would disturb the measurement. Each has a process of its own.
namespace ort_runner {

// Does nothing where the timed process could tell which provider got which nodes.
void complete_placement(Record& record, const Lab& lab);

// A generation's prompt, its steps and its other stages each get a profile.
void take_profile(Record& record, const Lab& lab);

void save_inputs(const Record& record, const Lab& lab);
void save_optimized_model(const Record& record, const Lab& lab);
void save_compiled_model(Record& record, const Lab& lab);

}  // namespace ort_runner
