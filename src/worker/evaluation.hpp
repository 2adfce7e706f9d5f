#pragma once

#include "worker/tensor_bytes.hpp"
#include "worker/timing_loop.hpp"

// Inferences on data that the parent sends, with their outputs sent back.
namespace ort_runner {

struct Evaluated {
  struct Inference {
    double ms = 0;
    std::vector<NamedTensor> outputs;
  };

  std::vector<Inference> inferences;
  Usage usage;
  double worker_cpu_seconds = 0;  // since it started, so with what idle threads spent spinning
};

Bytes evaluation_request(std::span<const DataSet> sets);

// In the worker. The last data set and its values stay in `sets` and `inputs`.
Bytes evaluate_request(std::string_view request, Engine& engine, Callers caller,
                       std::vector<DataSet>& sets, std::vector<Values>& inputs,
                       SampleBuffer& samples);

Evaluated read_evaluation(std::string_view reply);

}  // namespace ort_runner
