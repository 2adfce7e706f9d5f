#pragma once

#include "experiment/process.hpp"

namespace ort_runner {

struct ProcessOptions {
  bool follows_another = false;  // so that --cooldown comes first
  bool reads_memory = false;
  // How long the first pass over several data sets may take, if not just the case's duration.
  std::optional<double> first_pass_s;
  // Gets the worker of a case's first process, with the model loaded, once every reading is taken.
  std::function<void(Worker&)> afterwards;
};

// Times the case in a fresh process. For a record that has none yet, it also shows the log, and
// reads the placement and the outputs. Only the record's conditions, placement and pass change.
ProcessRecord timed_process(Record& record, const Lab& lab, const ProcessOptions& options);

}  // namespace ort_runner
