#include "inputs/sizes/planned_work.hpp"

#include "inputs/sizes/input_facts.hpp"
#include "rules/work.hpp"

namespace ort_runner {

Work planned_work(const Graph& graph, const InputPlan& plan) {
  KnownValues known;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    if (plan.inputs[i].is_sampled) continue;
    if (auto values = small_values(plan.inputs[i].recipe)) known[i] = std::move(*values);
  }
  Inference inference(graph);
  describe_inputs(graph, plan.inputs, {}, known, inference);
  inference.run();
  return count_work(graph, inference);
}

}  // namespace ort_runner
