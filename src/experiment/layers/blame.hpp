#pragma once

#include "experiment/accuracy/evaluate.hpp"
#include "experiment/processor/processor_faults.hpp"

namespace ort_runner {

// Gives each candidate of an evaluated study its layers and its cure, or the reason why it has
// none. Returns the failure if the user interrupts it.
std::optional<Failure> blame_layers(const Study& study, const Evaluation& evaluation,
                                    std::span<const ProcessorFaults> faults, const Lab& lab,
                                    Accuracy& accuracy);

}  // namespace ort_runner
