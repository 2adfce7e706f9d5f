#pragma once

#include "spec/options.hpp"
#include "spec/plan.hpp"
#include "spec/task_facts.hpp"

namespace ort_runner {

// From the reference's graph and metadata, the files beside it, and the flags.
TaskFacts task_facts_of(const Plan& plan, const AccuracySettings& settings);

}  // namespace ort_runner
