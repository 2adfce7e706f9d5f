#include "worker/steps/slots.hpp"

#include "formats/elements.hpp"

namespace ort_runner {

Slots::Slots(Engine& engine, const std::vector<Slot>& slots)
    : engine_(engine), slots_(slots), values_(engine, Words(slots.size())) {}

void Slots::restart(std::int64_t capacity) {
  values_.release();
  zero_states(capacity);
}

void Slots::zero_states(std::int64_t capacity) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    if (!slot.zeros) continue;
    Shape shape = *slot.zeros;
    if (slot.is_shared && slot.growing_axis) shape.at(*slot.growing_axis) = capacity;
    take(i, engine_.make_zeros(slot.type, shape));
  }
}

void Slots::take(std::size_t slot, Value value) {
  const Value old = std::exchange(values_.all()[slot], value);
  if (old != value && old != Value()) engine_.release(old);
}

std::uint64_t Slots::bytes() const {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].is_state && (*this)[i] != Value())
      total += engine_.view_of((*this)[i]).bytes.size();
  }
  return total;
}

std::vector<Slots::Sampled> Slots::samples() const {
  constexpr std::size_t kMostSampled = 4096;
  std::vector<Sampled> all(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (!slots_[i].is_state || (*this)[i] == Value()) continue;
    const Tensor copy = engine_.view_of((*this)[i]).copy();
    all[i].shape = copy.shape();
    // An odd stride does not keep to one channel.
    const std::size_t stride = (copy.count() / kMostSampled) | 1U;
    for (std::size_t at = 0; at < copy.count(); at += stride)
      all[i].numbers.push_back(element_at(copy, at));
  }
  return all;
}

Value planned_value(const Values& planned, std::string_view name) {
  const auto& names = planned.names();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? Value() : planned.all()[found - names.begin()];
}

}  // namespace ort_runner
