#include "worker/worker.hpp"

#include "core/clock.hpp"
#include "worker/connection.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {
namespace {

class WorkerProcess final : public Worker {
 public:
  WorkerProcess(double timeout_s, WorkerEvents events)
      : timeout_s_(timeout_s), events_(std::move(events)) {}

  RuntimeInfo start(const RuntimeSettings& settings) override {
    return call("loading the runtime", "start", settings);
  }
  void probe(const LoadRequest& request) override { call("trying the provider", "probe", request); }
  double prime(const SessionSettings& settings) override {
    return call("starting the runtime", "prime", settings);
  }
  std::vector<Words> make_inputs(const DataRecipes& sets) override {
    return call("making the inputs", "inputs", sets);
  }

  LoadResult load(const Workload& workload) override {
    LoadResult result = call("loading the model", "load", workload);
    parts_ = result.parts;
    return result;
  }

  BatchCost time(const TimingRequest& request, SampleSink sink) override {
    BatchPlanner planner(request, sink, parts_);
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
        planner.collect(samples_, connection_.call("time", *batch, tick));
      } catch (const std::exception& thrown) {
        // A worker that refused its inputs has stopped, and can be asked for more.
        const auto* error = dynamic_cast<const Error*>(&thrown);
        if (error == nullptr || error->cause() != Cause::kInputsRejected) connection_.kill();
        planner.collect(samples_, {});
        throw;
      }
      show_progress(0, 0);
    }
    return planner.cost();
  }

  std::vector<std::optional<Shape>> output_shapes() override {
    return call("reading the outputs", "outputs");
  }
  std::optional<std::string> try_inputs() override {
    return call("trying inputs", "try").get<std::optional<std::string>>();
  }
  std::vector<OutputFault> inspect_outputs(const std::optional<std::string>& save_path) override {
    return call("checking the outputs", "inspect", save_path);
  }
  void save_inputs(const std::string& path) override {
    call("saving the inputs", "save_inputs", path);
  }
  std::optional<GenerationCheck> check_cache(std::size_t set) override {
    return call("checking the cache", "check", set).get<std::optional<GenerationCheck>>();
  }
  std::int64_t restart() override { return call("checking the outputs", "restart"); }
  std::vector<NamedTensor> fetch_outputs(std::size_t set) override {
    return tensors_from_message(call("reading the outputs", "fetch_outputs", set));
  }
  Evaluated evaluate(std::span<const DataSet> sets, double timeout_s) override {
    const auto start = Clock::now();
    const auto check = [&](double seconds) {
      if (timeout_s > 0 && seconds > timeout_s) throw iteration_timeout_error(timeout_s);
    };
    // Several sets are sent together only where all of them should take far less than a second.
    const double allowance_s = sets.size() > 1 ? 1 : 0;
    const Json reply = connection_.call("evaluate", Json::binary(evaluation_request(sets)),
                                        [&] { check(seconds_since(start) - allowance_s); });
    Evaluated evaluated = read_evaluation(view_of_bytes(reply.get_binary()));
    for (const auto& inference : evaluated.inferences) check(inference.ms / 1000);
    return evaluated;
  }
  std::vector<NamedTensor> take_taps() override {
    return tensors_from_message(call("reading inner tensors", "taps"));
  }
  bool do_products_saturate() override {
    return call("trying int8 products", "saturation").get<bool>();
  }
  std::optional<MemorySnapshot> read_memory() override {
    return call("reading memory", "memory").get<std::optional<MemorySnapshot>>();
  }
  std::optional<MemoryLevels> read_levels() override {
    return call("reading memory", "levels").get<std::optional<MemoryLevels>>();
  }
  void release_outputs() override { call("reading memory", "release_outputs"); }
  void watch_peak() override { call("reading memory", "watch_peak"); }
  std::optional<ArenaUse> read_arena() override {
    return call("reading memory", "arena").get<std::optional<ArenaUse>>();
  }
  Words end_profile() override { return call("writing the trace", "end_profile"); }
  void unload() override { call("unloading the model", "unload"); }

 private:
  Json call(std::string_view activity, std::string_view command, const Json& argument = {}) {
    const auto start = Clock::now();
    const auto check_deadline = [&] {
      if (timeout_s_ > 0 && seconds_since(start) > timeout_s_) {
        throw error_of_cause(
            Cause::kTimeout,
            "timeout: {} took longer than {} s. Raise --load-timeout (0 turns it off).", activity,
            timeout_s_);
      }
    };
    Json result = connection_.call(command, argument, [&] {
      check_deadline();
      events_.waiting(activity, seconds_since(start));
    });
    if (command == "load") check_deadline();
    return result;
  }

  double timeout_s_;
  WorkerEvents events_;
  std::int64_t parts_ = 0;  // of each sample of the loaded workload
  SampleBuffer samples_ = SampleBuffer::create();
  Connection connection_{samples_.descriptor(), events_.log};
};

}  // namespace

std::unique_ptr<Worker> start_worker_process(double timeout_s, WorkerEvents events) {
  return std::make_unique<WorkerProcess>(timeout_s, std::move(events));
}

}  // namespace ort_runner
