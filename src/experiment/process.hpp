#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

namespace ort_runner {

Workload workload_of(const Plan& plan);

// A fresh worker, and the one way from its start to a loaded model.
struct Process {
  Process(const Lab& lab, const Schedule& schedule, WorkerEvents events)
      : worker(lab.start_worker(schedule.load_timeout_s, std::move(events))),
        iteration_timeout_s(schedule.iteration_timeout_s) {}

  // With no data sets, the model is only loaded.
  void load(const RuntimeSettings& runtime, const Workload& workload, const DataRecipes& data_sets,
            bool reads_memory = false);

  // Inferences that are not samples: back to back, with the case's timeout.
  Samples run_aside(std::int64_t iterations, std::int64_t callers = 1, std::int64_t turn_length = 1,
                    std::vector<SampleParts>* parts = nullptr) const;

  // Runs a few of the data sets again whose shapes have run only once, to see what a first call
  // cost. The times join the record's `shape_changes`.
  void repeat_lone_shapes(const Plan& plan);

  // Runs each shape of the pass once, before the warm-up, unless that meets them all. If the time
  // for a first pass runs out, the pass ends before its first cold shape.
  void warm_every_shape(const Plan& plan, TimingRequest& timed);

  std::unique_ptr<Worker> worker;
  double iteration_timeout_s;
  ProcessRecord record;
  Phase phase = Phase::kRuntime;  // the step that it is at
};

Failure failure_of(const std::exception& exception, Phase phase);

}  // namespace ort_runner
