#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/record.hpp"

namespace ort_runner {

struct LoadRequest {
  std::string model_path;
  ModelFormat format = ModelFormat::kOnnx;
  SessionSettings settings;
  AxisSizes fixed_dims;
  std::optional<std::string> profile_prefix;
  std::optional<std::string> optimized_model_path;
};

// A loaded model.
class Session {
 public:
  virtual ~Session() = default;

  virtual const LoadResult& load_result() const = 0;

  // Replaces what was bound before. The tensors are used in place, so they must outlive the runs.
  virtual void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) = 0;

  // One inference and nothing else: this is what the timer surrounds.
  virtual void run() = 0;

  // The shapes of the last run's outputs, in the order given to bind(). Empty for a non-tensor.
  virtual std::vector<std::optional<Shape>> output_shapes() const = 0;

  // Copies of the last run's outputs, as plain tensors. The parts of a container are named "y/0",
  // "y/0/keys" and "y/0/values"; an empty sequence or optional has none.
  virtual std::vector<NamedTensor> copy_outputs() const = 0;

  // Must come between two runs, so that no run pays for freeing the one before it.
  virtual void release_outputs() = 0;

  // Returns the path of the trace.
  virtual std::string end_profile() = 0;
};

// An inference runtime. It must outlive its sessions.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual const RuntimeInfo& info() const = 0;

  // Throws unless the chosen provider takes at least one node.
  virtual std::unique_ptr<Session> load(const LoadRequest& request) = 0;

  // Loads and runs a built-in model of one node.
  virtual std::unique_ptr<Session> run_tiny_model(const SessionSettings& settings) = 0;
};

std::unique_ptr<Engine> open_onnxruntime(const RuntimeSettings& settings);

}  // namespace ort_runner
