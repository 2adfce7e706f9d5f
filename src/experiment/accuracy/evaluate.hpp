#pragma once

#include "analysis/judge/judge.hpp"
#include "experiment/accuracy/subject.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

struct Evaluation {
  std::vector<AccuracyCase> cases;  // without those that never started
  AccuracyData data;
  std::shared_ptr<const Task> task;  // null if none is known
  std::optional<Failure> interrupt;
  // Evaluates one more candidate, without its side passes, while the study and the lab last.
  std::function<Evaluation(Subject)> again;
  // These last as long as `again`. The mask is a sample's TaskFacts::mask_input.
  const Reference* reference = nullptr;
  std::function<std::optional<Tensor>(std::size_t sample)> mask_of;
};

// Runs every subject on every sample, one process at a time. The reference's outputs wait on disk
// for the others; where they pass `most_kept_bytes`, the samples are taken in several rounds.
// A case that fails says so in its outcome. Throws if the data or the gates do not suit the models.
Evaluation evaluate(Study& study, const AccuracySettings& settings, const Lab& lab,
                    std::uint64_t most_kept_bytes = 1 << 30);

}  // namespace ort_runner
