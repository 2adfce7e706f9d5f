#pragma once

#include "analysis/layers/layer_results.hpp"
#include "experiment/accuracy/subject.hpp"
#include "experiment/process.hpp"
#include "experiment/tensor_store.hpp"

namespace ort_runner {

// Runs one model after another on the same few samples, with a subject's inputs and settings.
// Each load gives a stream a fresh state.
class TrialRunner {
 public:
  struct Answers {
    OutputSketch sketch;
    std::vector<TapSums> taps;
    std::vector<double> ms;  // of each batch
  };

  // The sketches are of `outputs`. The samples wait on disk, since their file may be compressed.
  TrialRunner(const Subject& subject, const std::vector<std::size_t>& samples, Words outputs,
              const Lab& lab);

  // `path` is the subject's model, or one with its inputs and outputs.
  Answers run(const std::string& path, bool is_tapped = false);

  // Frees the runtime and its threads until the next run.
  void rest() { process_.reset(); }

 private:
  void load(const std::string& path, bool is_tapped);
  void add_to_sketch(std::vector<NamedTensor> outputs, OutputSketch& sketch) const;

  const Subject& subject_;
  std::size_t samples_;
  Words outputs_;
  const Lab& lab_;
  TensorStore batches_;
  std::optional<Process> process_;
};

}  // namespace ort_runner
