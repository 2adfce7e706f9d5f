#include "worker/evaluation.hpp"

#include "core/clock.hpp"
#include "platform/machine/cpus.hpp"

namespace ort_runner {
namespace {

// `remote` gets what a session in another process used.
double timed_inference(Caller& caller, const Values& inputs, SampleBuffer& samples, Usage& remote) {
  Session& session = *caller.session;
  caller.prepare(inputs);
  if (const auto cost =
          session.run_batch_remotely({.iterations = 1}, {&inputs, 1}, caller.outputs)) {
    remote.add(cost->measured);
    const double ms = static_cast<double>(samples.duration_ns(0)) / 1e6;
    samples.clear();
    return ms;
  }
  const auto start = Clock::now();
  session.run(inputs, caller.outputs);
  const double ms = ms_since(start);
  session.collect(caller.outputs);
  return ms;
}

}  // namespace

Bytes evaluation_request(std::span<const DataSet> sets) {
  Bytes request;
  for (const DataSet& set : sets) put_tensors(set, request);
  return request;
}

Bytes evaluate_request(std::string_view request, Engine& engine, Caller& caller,
                       std::vector<DataSet>& sets, std::vector<Values>& inputs,
                       SampleBuffer& samples) {
  Bytes reply;
  Usage remote;
  const Usage before = own_usage();
  while (!request.empty()) {
    caller.outputs.release();
    inputs.clear();
    sets.clear();
    inputs.push_back(engine.make_values(sets.emplace_back(take_tensors(request))));
    put_plain(true, reply);
    put_plain(timed_inference(caller, inputs.front(), samples, remote), reply);
    std::vector<NamedTensor> copies;
    for (std::size_t i = 0; i < caller.outputs.all().size(); ++i)
      engine.copy_tensors(caller.outputs.names()[i], caller.outputs.all()[i], copies);
    put_tensors(copies, reply);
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
