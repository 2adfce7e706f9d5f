#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/conditions.hpp"
#include "core/error.hpp"
#include "core/readings.hpp"
#include "engine/value.hpp"
#include "platform/file.hpp"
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
  SetList order;  // of the turns; empty for all sets, from the first to the last
  // With a period, iteration i is due at first_due_s + i * period_s after the warm-up's end.
  double period_s = 0;
  double first_due_s = 0;
  bool reads_usage = true;  // reading it in this process costs more than a tiny inference
};

struct BatchCost {
  Usage measured;
  double warmup_cpu_seconds = 0;
};

// A loaded model.
class Session {
 public:
  virtual ~Session() = default;

  // The same model for another thread. Null where that is not how the engine does it.
  virtual std::unique_ptr<Session> another_caller() const { return nullptr; }

  // Whatever must be done before a run on these values, outside the timer. It may leave the last
  // run's outputs in `outputs`.
  virtual void bind(const Values& /*inputs*/, Values& /*outputs*/) {}

  // One inference and nothing else: this is what the timer surrounds. An output that is not empty
  // is written in place.
  virtual void run(const Values& inputs, Values& outputs) = 0;

  // Fills `outputs` outside the timer, where the last run wrote to memory that was bound instead.
  virtual void collect(Values& /*outputs*/) {}

  // For a session in another process, where each run() would cost a round trip: runs the timing
  // loop there, with the data sets taking turns. It ends early after an inference that overruns.
  virtual std::optional<BatchCost> run_batch_remotely(const Batch&,
                                                      std::span<const Values> /*sets*/,
                                                      Values& /*outputs*/) {
    return std::nullopt;
  }

  // Empty if there is no arena, or the runtime does not tell.
  virtual std::optional<ArenaUse> arena_use() const { return std::nullopt; }

  // Returns the path of the trace. Later runs are not profiled.
  virtual std::string end_profile() = 0;

  LoadResult loaded;  // of the first caller
};

// What loading needs beside the request.
struct LoadData {
  std::optional<std::string_view> model;  // its bytes, in place of the request's file
  std::span<const DataSet> sets;          // for an engine that optimises for their shapes
};

// A tensor's own memory.
struct TensorView {
  ElementType type = ElementType::kUndefined;
  Shape shape;
  std::span<char> bytes;
  std::shared_ptr<void> converted;  // holds the bytes, where an engine can only show a copy

  Tensor copy() const {
    Tensor tensor(type, shape);
    std::ranges::copy(bytes, tensor.bytes().begin());
    return tensor;
  }
};

// An inference runtime. It must outlive its sessions and values.
class Engine : public ValueOwner {
 public:
  // Where the model runs.
  virtual MeteredProcess process() { return {}; }

  // Leaves out an optional that is absent. The data must outlive the values.
  Values make_values(DataSet& set);

  // Empty for what is not a tensor.
  virtual std::optional<Shape> shape_of(Value value) = 0;

  // Appends copies, as plain tensors. The parts of a container are named "y/0", "y/0/keys" and
  // "y/0/values"; an empty sequence or optional has none.
  virtual void copy_tensors(const std::string& name, Value value,
                            std::vector<NamedTensor>& copies) = 0;

  // A tensor that owns its memory. For an engine that streams.
  virtual Value make_zeros(ElementType type, const Shape& shape);

  // For an engine that streams or generates.
  virtual TensorView view_of(Value value);

  virtual std::unique_ptr<Session> load(const LoadRequest& request, const LoadData& data) = 0;

  RuntimeInfo info;

 private:
  // The data is used in place where the engine can. Any copy is made now, and so is neither timed
  // nor charged to the model.
  virtual Value make_value(NamedTensor& input) = 0;
};

// `sample_buffer` is the memory that a timing loop in another process writes to.
std::unique_ptr<Engine> open_engine(const RuntimeSettings& settings,
                                    const Descriptor& sample_buffer);

std::unique_ptr<Engine> open_onnxruntime(const RuntimeSettings& settings);
std::unique_ptr<Engine> open_tract(const RuntimeSettings& settings);
std::unique_ptr<Engine> open_python(const RuntimeSettings& settings,
                                    const Descriptor& sample_buffer);

}  // namespace ort_runner
