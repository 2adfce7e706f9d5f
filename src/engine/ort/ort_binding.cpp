#include "engine/ort/ort_binding.hpp"

#include "engine/ort/ort_values.hpp"

namespace ort_runner {

OrtBinding::OrtBinding(const OrtLibrary& ort, OrtSession* session, std::span<NamedTensor> inputs,
                       const std::vector<std::string>& outputs)
    : ort_(ort),
      output_names_(outputs),
      binding_(ort.create(ort->ReleaseIoBinding, ort->CreateIoBinding, session)) {
  for (NamedTensor& input : inputs) {
    if (input.container == Container::kAbsent) continue;
    ort.check(ort->BindInput(binding_.get(), input.name.c_str(), make_value(ort, input, inputs_)));
  }
  ort.check(ort->SynchronizeBoundInputs(binding_.get()));
  const auto cpu = cpu_memory(ort);
  for (const std::string& name : outputs) {
    ort.check(ort->BindOutputToDevice(binding_.get(), name.c_str(), cpu.get()));
  }
}

std::vector<OrtValue*> OrtBinding::keep_outputs() {
  if (outputs_.empty()) {
    OrtAllocator* allocator = default_allocator(ort_);
    OrtValue** values = nullptr;
    std::size_t count = 0;
    ort_.check(ort_->GetBoundOutputValues(binding_.get(), allocator, &values, &count));
    for (OrtValue* value : std::span(values, count))
      outputs_.emplace_back(value, ort_->ReleaseValue);
    ort_.check(ort_->AllocatorFree(allocator, static_cast<void*>(values)));
    for (std::size_t i = 0; i < count; ++i) {
      ort_.check(ort_->BindOutput(binding_.get(), output_names_.at(i).c_str(), outputs_[i].get()));
    }
  }
  std::vector<OrtValue*> kept;
  kept.reserve(outputs_.size());
  for (const auto& output : outputs_) kept.push_back(output.get());
  return kept;
}

}  // namespace ort_runner
