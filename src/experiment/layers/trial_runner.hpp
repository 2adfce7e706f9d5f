#pragma once

#include "experiment/accuracy/subject.hpp"
#include "experiment/outputs/tensor_store.hpp"
#include "experiment/process.hpp"

namespace ort_runner {

// Runs one model after another on the same few samples, with a subject's inputs and settings.
// Each load gives a stream a fresh state.
class TrialRunner {
 public:
  struct Trial {
    Words paths;  // of the subject's stages, or of models with their inputs and outputs
    std::function<void(std::vector<NamedTensor> outputs)> take;  // gets each sample's
    std::vector<std::size_t> tapped;                             // stages
    std::function<void(const Tensor& taps)> take_taps;
    bool skips_free_run = false;    // of a language model, whose logits alone give its distance
    std::function<bool()> goes_on;  // after each batch
  };

  // The samples wait on disk, since their file may be compressed.
  TrialRunner(const Subject& subject, const std::vector<std::size_t>& samples, const Lab& lab);

  // Returns the milliseconds of each batch.
  std::vector<double> run(const Trial& trial);

  // The same for the first few batches, which run back to back. Files that are loaded stay so, and
  // must not have changed.
  std::vector<double> time(const Words& paths, std::size_t batches);

  // Frees the runtime and its threads until the next run.
  void rest() { process_.reset(); }

 private:
  void load(const Trial& trial);

  const Subject& subject_;
  std::vector<std::size_t> samples_;
  const Lab& lab_;
  TensorStore batches_;
  std::optional<Process> process_;
  Words timed_paths_;  // while those are loaded
};

}  // namespace ort_runner
