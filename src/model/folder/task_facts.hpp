#pragma once

#include "spec/options.hpp"
#include "spec/plan.hpp"
#include "spec/task_facts.hpp"

namespace ort_runner {

// From the reference's graph and metadata, the files beside it, and the flags.
TaskFacts task_facts_of(const Plan& plan, const AccuracySettings& settings);

// By number, from id2label in the configuration or else from Ultralytics' metadata.
Words class_names_of(const ModelInfo& model);

}  // namespace ort_runner
