#include "worker/worker.hpp"

#include "core/clock.hpp"
#include "worker/connection.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {

Worker::Worker(double timeout_s, WorkerEvents events)
    : timeout_s_(timeout_s),
      events_(std::move(events)),
      samples_(SampleBuffer::create()),
      connection_(std::make_unique<Connection>(samples_.descriptor(), events_.log)) {}

Worker::~Worker() = default;

template <class Result, class Argument>
Result Worker::call(std::string_view activity, std::string_view command, const Argument& argument) {
  const auto start = Clock::now();
  const auto check_deadline = [&] {
    if (timeout_s_ > 0 && seconds_since(start) > timeout_s_) {
      throw error_of_cause(
          Cause::kTimeout,
          "timeout: {} took longer than {} s. Raise --load-timeout (0 turns it off).", activity,
          timeout_s_);
    }
  };
  const Json result = connection_->call(command, argument, [&] {
    check_deadline();
    events_.waiting(activity, seconds_since(start));
  });
  if (command == "load") check_deadline();
  return result.get<Result>();
}

RuntimeInfo Worker::start(const RuntimeSettings& settings) {
  return call<RuntimeInfo>("loading the runtime", "start", settings);
}

void Worker::probe(const LoadRequest& request) {
  call<Json>("trying the provider", "probe", request);
}

double Worker::prime(const SessionSettings& settings) {
  return call<double>("starting the runtime", "prime", settings);
}

std::vector<std::string> Worker::make_inputs(const InputPlan& plan) {
  return call<std::vector<std::string>>("making the inputs", "inputs", plan.all_sets());
}

LoadResult Worker::load(const LoadRequest& request, const ModelInfo& model) {
  LoadCommand command{.request = request, .model_files = {model.file.path}};
  for (const ValueInfo& output : model.outputs) command.outputs.push_back(output.name);
  for (const ModelFile& data : model.external_data) command.model_files.push_back(data.path);
  return call<LoadResult>("loading the model", "load", command);
}

BatchCost Worker::time(const TimingRequest& request, SampleSink sink) {
  BatchPlanner planner(request, sink);
  const auto show_progress = [&](std::int64_t more, double more_seconds) {
    events_.timed(planner.done() + more, planner.cost().measured.seconds + more_seconds);
  };
  while (const auto batch = planner.next()) {
    BatchWatch watch(*batch, samples_);
    const auto tick = [&] {
      watch.look();
      if (watch.done() < 0) return events_.waiting("warming up", watch.seconds());
      show_progress(watch.done(), watch.seconds());
    };
    try {
      planner.collect(samples_, connection_->call("time", *batch, tick).get<BatchCost>());
    } catch (...) {
      connection_->kill();
      planner.collect(samples_, {});
      throw;
    }
    show_progress(0, 0);
  }
  return planner.cost();
}

std::vector<std::optional<Shape>> Worker::output_shapes() {
  return call<std::vector<std::optional<Shape>>>("reading the outputs", "outputs");
}

std::optional<std::string> Worker::try_inputs() {
  return call<std::optional<std::string>>("trying inputs", "try");
}

std::vector<OutputFault> Worker::inspect_outputs(const std::optional<std::string>& save_path) {
  return call<std::vector<OutputFault>>("checking the outputs", "inspect", save_path);
}

void Worker::save_inputs(const std::string& path) {
  call<Json>("saving the inputs", "save_inputs", path);
}

std::vector<NamedTensor> Worker::fetch_outputs(std::size_t set) {
  return tensors_from_message(call<Json>("reading the outputs", "fetch_outputs", set));
}

std::optional<MemorySnapshot> Worker::read_memory() {
  return call<std::optional<MemorySnapshot>>("reading memory", "memory");
}

std::optional<ArenaUse> Worker::read_arena() {
  return call<std::optional<ArenaUse>>("reading memory", "arena");
}

std::string Worker::end_profile() { return call<std::string>("writing the trace", "end_profile"); }

void Worker::unload() { call<Json>("unloading the model", "unload"); }

}  // namespace ort_runner
