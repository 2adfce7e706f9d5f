#pragma once

#include "inputs/sizes/size_fitter.hpp"
#include "rules/demand.hpp"

namespace ort_runner {

// One way to make the inputs.
struct Candidate {
  AxisTable sizes;
  // By input: what a search puts in place of the rules' choice.
  std::map<std::size_t, Domain> values;
  std::int64_t sequence_items = 0;  // 0 for --default-dim
};

// Turns a graph and the flags into plans for generated inputs.
class Planner {
 public:
  // The graph must outlive it. The inputs come from start_inputs().
  Planner(const Graph& graph, std::vector<PlannedInput> inputs, InputSettings settings,
          StatedSizes stated = {},
          std::uint64_t available_bytes = std::numeric_limits<std::uint64_t>::max());
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  // As the flags have them; and then as the graph needs them, as stated, or as is typical.
  const AxisTable& flag_sizes() const { return flag_sizes_; }
  const AxisTable& fitted_sizes() const { return fitted_sizes_; }

  InputPlan plan(const Candidate& candidate);

  SizeFitter& fitter() { return fitter_; }
  const Graph& graph() const { return graph_; }
  const std::vector<PlannedInput>& inputs() const { return inputs_; }

  // Whether a flag has set the input's values.
  bool is_given(std::size_t input) const { return is_given_[input]; }

 private:
  void steer(const AxisTable& sizes);
  void lengthen_described_axes();
  bool allows_length(const AxisTable& sizes, std::size_t input, std::int64_t length);
  void choose_sizes(const InputSettings& settings, std::uint64_t available_bytes);

  // Returns the values that pick branches.
  KnownValues choose_all(const AxisTable& sizes, std::vector<PlannedInput>& inputs,
                         KnownValues& known);
  Demands demands_on(std::size_t input, std::vector<Demands>& all) const;

  const Graph& graph_;
  std::vector<PlannedInput> inputs_;
  std::vector<bool> is_given_;
  StatedSizes stated_;
  AxisTable flag_sizes_;
  AxisTable fitted_sizes_;
  KnownValues given_values_;
  KnownValues steering_;
  Inference inference_;
  SizeFitter fitter_;
};

}  // namespace ort_runner
