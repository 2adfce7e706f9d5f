#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Where the weights take far more memory than their files, loads the model in other ways until one
// shows why. A load that fails only leaves its cause untested.
void try_causes_of_large_weights(Record& record, const Lab& lab);

}  // namespace ort_runner
