#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/engine.hpp"
#include "worker/batches.hpp"

namespace ort_runner {

class Connection;

struct WorkerEvents {
  std::function<void(std::string_view line)> log;
  std::function<void(std::string_view activity, double seconds)> waiting;
  // `done` counts timed inferences, and `seconds` the time since the warm-up.
  std::function<void(std::int64_t done, double seconds)> timed;
};

// A process that holds one runtime and one session. Every call has a deadline, and throws Error
// when it passes, when the worker fails or when it dies, and Interrupted on a signal.
class Worker {
 public:
  // The timeout holds for each call but time().
  Worker(double timeout_s, WorkerEvents events);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  RuntimeInfo start(const RuntimeSettings& settings);

  // Throws unless the provider runs a tiny model.
  void probe(const LoadRequest& request);

  // Pays the runtime's one-time costs on a tiny model. Returns the milliseconds that took.
  double prime(const SessionSettings& settings);

  // Returns the content hash of each input of the first data set.
  std::vector<std::string> make_inputs(const InputPlan& plan);

  LoadResult load(const LoadRequest& request, const ModelInfo& model);

  BatchCost time(const TimingRequest& request, SampleSink sink);

  // For the first data set. Must come before read_memory(), which frees the outputs.
  std::vector<std::optional<Shape>> output_shapes();

  // Runs the inputs that were made last, untimed. Returns the runtime's complaint, if it has one.
  std::optional<std::string> try_inputs();

  // Runs each data set once more and copies its outputs, so it belongs after the memory readings.
  // Those of the first set are saved if there is a path.
  std::vector<OutputFault> inspect_outputs(const std::optional<std::string>& save_path);

  // Of the first data set. Needs no runtime.
  void save_inputs(const std::string& path);

  // Runs that data set once more, untimed.
  std::vector<NamedTensor> fetch_outputs(std::size_t set);

  // Ends a memory phase and starts the next.
  std::optional<MemorySnapshot> read_memory();

  std::optional<ArenaUse> read_arena();

  std::string end_profile();

  // Lets the provider write its caches and release its device.
  void unload();

 private:
  template <class Result, class Argument = std::nullptr_t>
  Result call(std::string_view activity, std::string_view command, const Argument& argument = {});

  double timeout_s_;
  WorkerEvents events_;
  SampleBuffer samples_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace ort_runner
