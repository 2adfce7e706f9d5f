#pragma once

#include "experiment/lab.hpp"
#include "inputs/samples/batcher.hpp"
#include "result/record.hpp"

namespace ort_runner {

// A case, and how it takes the samples.
struct Subject {
  std::string label;
  Words flags;
  Record record;
  Batcher batcher;
  Words inner_states;  // outputs that are not judged

  // The data sets to load its model with.
  DataRecipes stand_ins() const;
};

// The samples, and the cases that will run on them. The first is the reference.
struct Study {
  std::unique_ptr<SampleSet> samples;
  std::vector<Subject> subjects;
  Words paths;  // none for generated samples
};

// Reads the models and the data's headers, without a runtime. Throws if they do not suit each
// other.
Study prepare_study(const std::vector<LabelledCase>& cases, const AccuracySettings& settings);

// After a search has changed the reference's plan.
void regenerate_samples(Study& study);

}  // namespace ort_runner
