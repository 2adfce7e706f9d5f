#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "worker/batches.hpp"
#include "worker/evaluation.hpp"
#include "worker/workload.hpp"

namespace ort_runner {

struct WorkerEvents {
  std::function<void(std::string_view line)> log = [](std::string_view) {};
  std::function<void(std::string_view activity, double seconds)> waiting;
  // `done` counts timed inferences, and `seconds` the time since the warm-up.
  std::function<void(std::int64_t done, double seconds)> timed;
};

// A process that holds one runtime and one workload. Every call has a deadline, and throws Error
// when it passes, when the worker fails or when it dies, and Interrupted on a signal.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual RuntimeInfo start(const RuntimeSettings& settings) = 0;

  // Throws unless the provider runs a tiny model.
  virtual void probe(const LoadRequest& request) = 0;

  // Pays the runtime's one-time costs on a tiny model. Returns the milliseconds that took.
  virtual double prime(const SessionSettings& settings) = 0;

  // Returns the content hash of each input of each data set.
  virtual std::vector<Words> make_inputs(const DataRecipes& sets) = 0;

  virtual LoadResult load(const Workload& workload) = 0;

  virtual BatchCost time(const TimingRequest& request, SampleSink sink) = 0;

  // For the first data set. Must come before the outputs are released.
  virtual std::vector<std::optional<Shape>> output_shapes() = 0;

  // Runs the inputs that were made last, untimed. Returns the runtime's complaint, if it has one.
  virtual std::optional<std::string> try_inputs() = 0;

  // Runs each data set once more and copies its outputs, so it belongs after the memory readings.
  // Those of the first set are saved if there is a path. A stream runs nothing: it has its last
  // call's, until they are released.
  virtual std::vector<OutputFault> inspect_outputs(const std::optional<std::string>& save_path) = 0;

  // Of the first data set. Needs no runtime.
  virtual void save_inputs(const std::string& path) = 0;

  // Compares the last generation on that data set with a whole pass. Empty for other steps.
  virtual std::optional<GenerationCheck> check_cache(std::size_t set) = 0;

  // A stream's next call starts from a fresh state. Returns how many calls the old one has had.
  virtual std::int64_t restart() = 0;

  // Runs that data set once more, untimed. For a loop these are outputs that do not depend on what
  // was timed: those of a stream's next call since restart(), and a generation's logits on fixed
  // tokens.
  virtual std::vector<NamedTensor> fetch_outputs(std::size_t set) = 0;

  // Runs each of these once, within `timeout_s` each. The last replaces the data sets made before.
  virtual Evaluated evaluate(std::span<const DataSet> sets, double timeout_s) = 0;

  // Of each call of a tapped model since the last time.
  virtual std::vector<NamedTensor> take_taps() = 0;

  // Whether the runtime gets a tiny model's sums of uint8 by int8 products wrong on this CPU.
  virtual bool do_products_saturate() = 0;

  // Ends a memory phase and starts the next.
  virtual std::optional<MemorySnapshot> read_memory() = 0;

  virtual std::optional<MemoryLevels> read_levels() = 0;

  virtual void release_outputs() = 0;

  // Releases the outputs and free heap, and starts the phase's peak again. Nothing that follows in
  // the phase may be timed.
  virtual void watch_peak() = 0;

  virtual std::optional<ArenaUse> read_arena() = 0;

  // Returns the path of each model's trace.
  virtual Words end_profile() = 0;

  // Lets the provider write its caches and release its device.
  virtual void unload() = 0;
};

// The timeout holds for each call but time() and evaluate().
std::unique_ptr<Worker> start_worker_process(double timeout_s, WorkerEvents events);

}  // namespace ort_runner
