#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Where a paced run used more CPU time than its calls can explain, repeats a second of it with
// spinning off. Warns only if that saved most of the time.
void try_without_spinning(Record& record, const Lab& lab);

}  // namespace ort_runner
