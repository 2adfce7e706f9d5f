#include "worker/evaluation.hpp"

#include "platform/machine/cpus.hpp"

namespace ort_runner {

Bytes evaluation_request(std::span<const DataSet> sets) {
  Bytes request;
  for (const DataSet& set : sets) put_tensors(set, request);
  return request;
}

Bytes evaluate_request(std::string_view request, Engine& engine, Callers caller,
                       std::vector<DataSet>& sets, std::vector<Values>& inputs,
                       SampleBuffer& samples) {
  Bytes reply;
  Usage remote;  // of a session in another process
  const Usage before = own_usage();
  CallStep& step = *caller.front();
  while (!request.empty()) {
    step.release_outputs();
    inputs.clear();
    sets.clear();
    inputs.push_back(engine.make_values(sets.emplace_back(take_tensors(request))));
    remote.add(
        run_batch(caller, inputs, {.iterations = 1, .reads_usage = false}, samples).measured);
    put_plain(true, reply);
    put_plain(static_cast<double>(samples.duration_ns(0)) / 1e6, reply);
    samples.clear();
    put_tensors(step.copy_outputs(), reply);
  }
  Usage used = own_usage();
  const double cpu_seconds = used.cpu_seconds;
  used.add(before, -1);
  put_plain(false, reply);
  put_plain(remote.seconds > 0 ? remote : used, reply);
  put_plain(cpu_seconds, reply);
  return reply;
}

Evaluated read_evaluation(std::string_view reply) {
  Evaluated evaluated;
  while (take_plain<bool>(reply))
    evaluated.inferences.push_back({take_plain<double>(reply), take_tensors(reply)});
  evaluated.usage = take_plain<Usage>(reply);
  evaluated.worker_cpu_seconds = take_plain<double>(reply);
  return evaluated;
}

}  // namespace ort_runner
