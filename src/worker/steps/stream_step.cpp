#include "worker/steps/stream_step.hpp"

namespace ort_runner {

void StreamStep::prepare(const Values& inputs) {
  const WiredStage& stage = workload_.wiring.stages.front();
  for (const Tap& tap : stage.taps) {
    const auto place = std::ranges::find(outputs_.names(), std::string_view(tap.output));
    Value& value = outputs_.all()[place - outputs_.names().begin()];
    if (value != Value()) slots_.take(tap.slot, std::exchange(value, Value()));
  }
  if (std::exchange(is_at_start_, false)) slots_.restart();
  Values& fed = fed_.emplace(borrower_, Words());
  for (const Wire& wire : stage.inputs) {
    const Value value =
        wire.feed == Feed::kSlot ? slots_[wire.slot] : planned_value(inputs, wire.source);
    if (value != Value()) fed.add(wire.input, value);
  }
  CallStep::prepare(fed);
}

std::vector<NamedTensor> StreamStep::comparable_outputs(const Values& inputs) {
  // Enough for a state that is wired wrongly to show in the outputs.
  constexpr int kCalls = 4;
  is_at_start_ = true;
  for (int i = 0; i < kCalls; ++i) call(inputs);
  return copy_outputs();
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
