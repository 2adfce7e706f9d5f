#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/conditions.hpp"
#include "core/error.hpp"
#include "core/readings.hpp"
#include "platform/machine/process_memory.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

struct LoadRequest {
  std::string model_path;
  ModelFormat format = ModelFormat::kOnnx;
  SessionSettings settings;
  AxisSizes fixed_dims;
  std::optional<std::string> profile_prefix;
  std::optional<std::string> optimized_model_path;
  bool io_binding = false;
  bool allow_emulation = false;
  // Makes the session's log verbose for good, which can add to the time of every inference.
  bool logs_placement = false;
};

// Inferences that run without a word from the parent. Together they must fit in the SampleBuffer.
struct Batch {
  std::int64_t warmup = 0;
  std::int64_t iterations = 0;
  std::optional<double> duration_s;  // ends the iterations early; counted from the warm-up's end
  double timeout_s = 0;              // for one inference; 0 for none
  std::int64_t callers = 1;
  // The data sets take turns of this many inferences, and this many came before the batch.
  std::int64_t first_turn = 0;
  std::int64_t turn_length = 1;
  // With a period, iteration i is due at first_due_s + i * period_s after the warm-up's end.
  double period_s = 0;
  double first_due_s = 0;
};

struct BatchCost {
  Usage measured;
  double warmup_cpu_seconds = 0;
};

// A loaded model.
class Session {
 public:
  virtual ~Session() = default;

  virtual const LoadResult& load_result() const = 0;

  // The same model for another thread, with inputs and outputs of its own. Null where that is not
  // how the engine does it.
  virtual std::unique_ptr<Session> another_caller() const { return nullptr; }

  // Replaces what was bound before. The tensors are used in place, so they must outlive the runs.
  virtual void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) = 0;

  // One inference and nothing else: this is what the timer surrounds.
  virtual void run() = 0;

  // For a session in another process, where each run() would cost a round trip: runs the timing
  // loop there, with the data sets taking turns. It ends early after an inference that overruns.
  virtual std::optional<BatchCost> run_batch_remotely(const Batch&) { return std::nullopt; }

  // The shapes of the last run's outputs, in the order given to bind(). Empty for a non-tensor.
  virtual std::vector<std::optional<Shape>> output_shapes() const = 0;

  // Copies of the last run's outputs, as plain tensors. The parts of a container are named "y/0",
  // "y/0/keys" and "y/0/values"; an empty sequence or optional has none.
  virtual std::vector<NamedTensor> copy_outputs() const = 0;

  // Must come between two runs, so that no run pays for freeing the one before it.
  virtual void release_outputs() = 0;

  // Empty if there is no arena, or the runtime does not tell.
  virtual std::optional<ArenaUse> arena_use() const { return std::nullopt; }

  // Returns the path of the trace. Later runs are not profiled.
  virtual std::string end_profile() = 0;
};

// An inference runtime. It must outlive its sessions.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual const RuntimeInfo& info() const = 0;

  // Where the model runs.
  virtual MeteredProcess process() { return {}; }

  // Announces the data sets that sessions will be bound to. An engine that cannot use them in
  // place copies them now, so that the copies are neither timed nor charged to the model.
  virtual void take_inputs(std::span<const std::vector<NamedTensor>>) {}

  // Throws if the placement is known, and the chosen provider has no node in it.
  virtual std::unique_ptr<Session> load(const LoadRequest& request) = 0;

  // Loads and runs a built-in model of one node, whatever model the request names.
  virtual std::unique_ptr<Session> run_tiny_model(const LoadRequest& request) = 0;
};

std::unique_ptr<Engine> open_onnxruntime(const RuntimeSettings& settings);
std::unique_ptr<Engine> open_tract(const RuntimeSettings& settings);

// `sample_buffer` is the descriptor that the remote timing loop writes to.
std::unique_ptr<Engine> open_python(const RuntimeSettings& settings, int sample_buffer);

}  // namespace ort_runner
