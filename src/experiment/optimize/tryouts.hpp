#pragma once

#include "experiment/accuracy/evaluate.hpp"
#include "experiment/layers/trial_runner.hpp"
#include "result/frontier.hpp"

namespace ort_runner {

// Runs candidates on the search's samples, against the original's outputs and times.
class Tryouts {
 public:
  // The study has the original alone, which runs now. `looks` are the growing numbers of samples
  // after which a tryout may end.
  Tryouts(Study study, Reference known, std::vector<std::size_t> looks, const Lab& lab);

  // Gives the candidate its figures at each look, and then asks whether to go on. Throws Error if
  // it does not run, and OutOfTime.
  void run(const Words& paths, FileCandidate& candidate, const std::function<bool()>& goes_on);

  // The time of these files over that of the others. The machine's speed drifts, so the two take
  // turns in short bursts.
  double time_ratio(const Words& paths, const Words& others);

  // Frees the runtime and its threads.
  void rest() {
    runner_.rest();
    rival_.rest();
  }

  // What --layers' trials need: the original, and how to judge by it.
  const Subject& subject() const { return study_.subjects.front(); }
  Evaluation judging() const;

  const std::vector<std::size_t>& looks() const { return looks_; }

  std::optional<std::string> doubt_about_labels;
  double deadline_s = std::numeric_limits<double>::infinity();  // by the lab's clock

 private:
  void check_time() const;

  Study study_;
  Reference known_;
  std::vector<std::size_t> looks_;
  const Lab& lab_;
  TrialRunner runner_;
  TrialRunner rival_;
  TensorStore outputs_;
  TensorStore labels_and_masks_;
  std::size_t burst_ = 1;  // batches
};

// Why no budget allows it, such as a lost class. It follows "it".
std::optional<std::string> why_broken(const AccuracyCase& one, const AccuracyData& data);

}  // namespace ort_runner
