#pragma once

#include "experiment/lab.hpp"
#include "spec/plan.hpp"

namespace ort_runner {

// Untimed calls on a plan's data sets, in order, and then round again. A stream starts each of its
// recordings from a fresh state. In later rounds it goes on without one, as the timed calls do.
class OutputPass {
 public:
  OutputPass(Worker& worker, const Plan& plan)
      : worker_(&worker), inputs_(&plan.inputs), calls_before_(worker.restart()) {}

  std::vector<NamedTensor> next();

  std::size_t calls() const { return calls_; }

  // How far the stream had got before this pass; 0 for other steps.
  std::size_t calls_before() const { return static_cast<std::size_t>(calls_before_); }

 private:
  Worker* worker_;
  const InputPlan* inputs_;
  std::int64_t calls_before_;
  std::size_t calls_ = 0;
};

// For --save-stream-outputs: one call for each chunk, or `timed_calls` if there is only one chunk.
void save_stream_outputs(Worker& worker, const Plan& plan, std::size_t timed_calls, const Lab& lab);

}  // namespace ort_runner
