#pragma once

#include "experiment/process.hpp"

namespace ort_runner {

// Inferences on data that the parent sends, in place of the case's schedule.
struct SamplePass {
  std::function<DataRecipes()> stand_ins;  // of the same shapes, to load the model with
  std::function<BatchCost(Process&)> run;  // fills the record's samples
};

struct ProcessOptions {
  bool follows_another = false;  // so that --cooldown comes first
  bool reads_memory = false;
  bool judges_memory = false;  // it decides a comparison, so it is read, and over enough calls
  bool has_size_gate = false;  // a comparison's own --fail-if-larger
  double fewest_cpu_s = 0;     // see TimingRequest
  // How long the first pass over several data sets may take, if not just the case's duration.
  std::optional<double> first_pass_s;
  // For a short process, in which one call may be a data set's whole p50.
  bool warms_every_shape = false;
  // Gets the worker of a case's first process, with the model loaded, once every reading is taken.
  std::function<void(Worker&)> afterwards;
  std::optional<SamplePass> sample_pass;
};

// Times the case in a fresh process. For a record that has none yet, it also shows the log, and
// reads the placement and the outputs. Only the record's conditions, placement, answers and pass
// change.
ProcessRecord timed_process(Record& record, const Lab& lab, const ProcessOptions& options);

}  // namespace ort_runner
