#pragma once

#include <optional>

#include "rules/inference.hpp"
#include "rules/loop/flow.hpp"

#include "core/signature.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// How well an output's type and shape suit an input.
enum class Fit : std::uint8_t { kNone, kPossible, kExact };

Fit fit_of(const ValueType& output, const ValueType& input);

// "float32 [batch, 4]"
std::string tensor_text(const ValueType& type);

// A length to probe with: longer than any table of positions or window of past samples.
inline constexpr std::int64_t kLongPast = std::int64_t{1} << 26;

// What a forward pass is told about one input.
struct InputSketch {
  std::optional<Shape> shape;  // with kOpenSize where it is not known
  std::vector<double> elements;
};

// One model's graph, with what is known of it while its open axes have no size. Inputs and outputs
// go by their positions in the signature.
class StageGraph {
 public:
  // The model must outlive it.
  explicit StageGraph(const ModelInfo& model);
  StageGraph(const StageGraph&) = delete;
  StageGraph& operator=(const StageGraph&) = delete;

  const ModelInfo& model() const { return model_; }
  const Graph& graph() const { return graph_; }
  const Flow& flow() const { return flow_; }
  const std::vector<Facts>& facts() const { return open_.facts(); }

  const std::vector<ValueInfo>& inputs() const { return model_.inputs; }
  // With the sizes that the graph shows and the signature does not.
  const std::vector<ValueInfo>& outputs() const { return outputs_; }
  ValueId input_value(std::size_t input) const { return input_values_[input]; }
  ValueId output_value(std::size_t output) const { return output_values_[output]; }

  Fit fit(std::size_t output, std::size_t input) const {
    return fit_of(outputs_[output].type, inputs()[input].type);
  }

  // By value, as Flow::distances().
  std::vector<std::int32_t> downstream(const std::vector<std::size_t>& starts) const;

  // As the inputs are declared.
  std::vector<InputSketch> sketches() const;
  // The same, but as the plan has those that it holds.
  std::vector<InputSketch> sketches(const InputPlan& plan) const;

  // A forward pass. In it, an axis without a size goes by the number that axis_id() gives it.
  Inference infer(const std::vector<InputSketch>& sketched) const;
  static std::int32_t axis_id(std::size_t input, std::size_t axis) {
    return static_cast<std::int32_t>((input * kMaxRank) + axis);
  }

 private:
  const ModelInfo& model_;
  const Graph& graph_;
  std::vector<ValueId> input_values_;
  std::vector<ValueId> output_values_;
  Flow flow_;
  Inference open_;
  std::vector<ValueInfo> outputs_;
};

// Which branch of the Ifs on this condition reads the input, if just one does.
std::optional<bool> only_branch_reading(const StageGraph& stage, std::size_t input,
                                        ValueId condition);

std::optional<std::size_t> position_of(const std::vector<ValueInfo>& values, std::string_view name);

inline bool holds_floats(const ValueInfo& value) {
  return element_kind(value.type.element) == ElementKind::kFloat;
}

inline std::size_t rank_of(const ValueInfo& value) {
  return value.type.axes ? value.type.axes->size() : 0;
}

}  // namespace ort_runner
