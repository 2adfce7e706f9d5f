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

// For a record whose first inference failed with `error`: tries other inputs in a worker
// of its own, within the schedule's budget, and notes that in the record.
//
// Returns true if it gave the record a plan with inputs that run, and false if the inputs are not
// to blame or not its to change. Throws an Error that says what was tried if none run, and one
// that blames the provider if the CPU runs the planned ones.
// With a cycle of shapes, `set` is the one that failed.
bool search_inputs(Record& record, std::size_t set, const Error& error, const Lab& lab);

}  // namespace ort_runner
