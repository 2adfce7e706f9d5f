#include "worker/steps/call_step.hpp"

namespace ort_runner {

void CallStep::prepare(const Values& inputs) {
  session_.bind(inputs, outputs_);
  outputs_.release();
  last_inputs_ = &inputs;
}

void CallStep::call(const Values& inputs) {
  prepare(inputs);
  run(inputs);
  collect();
}

std::optional<BatchCost> CallStep::run_batch_remotely(const Batch& batch,
                                                      std::span<const Values> sets) {
  last_inputs_ = sets.size() == 1 && batch.callers == 1 ? sets.data() : nullptr;
  return session_.run_batch_remotely(batch, sets, outputs_);
}

std::uint32_t CallStep::audio_samples() {
  if (!workload_.audio_output) return 0;
  collect();
  const Shape shape = engine_.shape_of(outputs_.all()[*workload_.audio_output]).value_or(Shape());
  if (shape.empty() || element_count(shape) == 0) return 0;
  return static_cast<std::uint32_t>(std::ranges::max(shape));
}

std::vector<NamedTensor> CallStep::copy_outputs() {
  std::vector<NamedTensor> copies;
  for (std::size_t i = 0; i < workload_.outputs.size(); ++i)
    engine_.copy_tensors(workload_.outputs[i], outputs_.all()[i], copies);
  return copies;
}

void CallStep::release_outputs() {
  outputs_.release();
  last_inputs_ = nullptr;
}

std::vector<NamedTensor> CallStep::timed_outputs(const Values& inputs) {
  return comparable_outputs(inputs);
}

std::vector<std::optional<Shape>> CallStep::timed_shapes(const Values& inputs) {
  if (last_inputs_ != &inputs) call(inputs);
  return last_shapes();
}

std::vector<NamedTensor> CallStep::comparable_outputs(const Values& inputs) {
  call(inputs);
  return copy_outputs();
}

std::vector<std::optional<Shape>> CallStep::last_shapes() {
  std::vector<std::optional<Shape>> shapes;
  for (const Value output : outputs_.all())
    shapes.push_back(output == Value() ? std::nullopt : engine_.shape_of(output));
  return shapes;
}

}  // namespace ort_runner
