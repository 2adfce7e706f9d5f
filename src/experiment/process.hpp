#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

namespace ort_runner {

Workload workload_of(const Prepared& prepared);

// A fresh worker, and the one way from its start to a loaded model.
struct Process {
  Process(const Lab& lab, const Schedule& schedule, WorkerEvents events)
      : worker(lab.start_worker(schedule.load_timeout_s, std::move(events))),
        iteration_timeout_s(schedule.iteration_timeout_s) {}

  void load(const Workload& workload, bool reads_memory = false);

  // Inferences that are not samples: back to back, with the case's timeout.
  Samples run_aside(std::int64_t iterations, std::int64_t callers = 1, std::int64_t turn_length = 1,
                    std::vector<GenerationTimes>* generations = nullptr) const;

  std::unique_ptr<Worker> worker;
  double iteration_timeout_s;
  // Of the generation that it has loaded.
  std::int64_t tokens = 0;
  std::int64_t stages = 0;
  ProcessRecord record;
  Phase phase = Phase::kRuntime;  // the step that it is at
};

Failure failure_of(const std::exception& exception, Phase phase);

}  // namespace ort_runner
