#include "worker/steps/stream_step.hpp"

#include "worker/output_faults.hpp"

namespace ort_runner {

void StreamStep::look_at_outputs() {
  if (!std::exchange(has_unseen_outputs_, false)) return;
  for (std::size_t i = 0; i < workload_.outputs.size(); ++i) {
    const Value output = outputs_.all()[i];
    if (output == Value() || !engine_.shape_of(output)) continue;
    const TensorView view = engine_.view_of(output);
    add_streamed_fault(workload_.outputs[i], view.type, view.bytes, calls_ - 1, faults_);
  }
}

Value& StreamStep::output_of(const Tap& tap) {
  const auto place = std::ranges::find(outputs_.names(), std::string_view(tap.output));
  return outputs_.all()[place - outputs_.names().begin()];
}

void StreamStep::keep_state() {
  look_at_outputs();
  for (const Tap& tap : workload_.wiring.stages.front().taps) {
    Value& value = output_of(tap);
    if (value != Value()) slots_.take(tap.slot, std::exchange(value, Value()));
  }
}

void StreamStep::prepare(const Values& inputs) {
  const WiredStage& stage = workload_.wiring.stages.front();
  keep_state();
  slots_.begin_call(std::exchange(is_at_start_, false));
  Values& fed = fed_.emplace(borrower_, Words());
  for (const Wire& wire : stage.inputs) {
    const Value value =
        wire.feed == Feed::kSlot ? slots_[wire.slot] : planned_value(inputs, wire.source);
    if (value != Value()) fed.add(wire.input, value);
  }
  CallStep::prepare(fed);
  ++calls_;
  has_unseen_outputs_ = true;
}

void StreamStep::release_outputs() {
  keep_state();
  CallStep::release_outputs();
}

std::int64_t StreamStep::restart() {
  release_outputs();
  is_at_start_ = true;
  return std::exchange(calls_, 0);
}

std::vector<OutputFault> StreamStep::faults_seen() {
  look_at_outputs();
  return faults_;
}

std::optional<GenerationCheck> StreamStep::check(const Values& /*inputs*/) {
  if (std::exchange(is_checked_, true)) return std::nullopt;
  for (const Tap& tap : workload_.wiring.stages.front().taps) {
    if (const Value value = output_of(tap); value != Value()) slots_.look_at(tap.slot, value);
  }
  return GenerationCheck{.states = slots_.courses()};
}

std::vector<DataSet> shapes_of_calls(const Wiring& wiring, std::span<const DataSet> sets) {
  std::vector<DataSet> calls;
  for (const DataSet& set : sets) {
    DataSet& call = calls.emplace_back();
    for (const Wire& wire : wiring.stages.front().inputs) {
      if (wire.feed == Feed::kSlot) {
        const Slot& slot = wiring.slots.at(wire.slot);
        call.push_back({wire.input, Tensor(slot.type, slot.zeros.value())});
      } else if (const auto given = std::ranges::find(set, wire.source, &NamedTensor::name);
                 given != set.end()) {
        call.push_back(
            {wire.input, Tensor(given->tensor.type(), given->tensor.shape()), given->container});
      }
    }
  }
  return calls;
}

}  // namespace ort_runner
