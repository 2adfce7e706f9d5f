#pragma once

#include <span>
#include <vector>

#include "core/tensor.hpp"
#include "engine/ort/ort_library.hpp"

namespace ort_runner {

// One data set with its outputs, bound ahead of the runs. Only a run can tell the outputs' shapes,
// so the first one allocates them and every later one writes to the same memory.
class OrtBinding {
 public:
  OrtBinding(const OrtLibrary& ort, OrtSession* session, std::span<NamedTensor> inputs,
             const std::vector<std::string>& outputs);

  const OrtIoBinding* get() const { return binding_.get(); }

  // After a run, and outside the timer. They stay this object's.
  std::vector<OrtValue*> keep_outputs();

 private:
  const OrtLibrary& ort_;
  std::vector<std::string> output_names_;
  std::vector<OrtHandle<OrtValue>> inputs_;
  std::vector<OrtHandle<OrtValue>> outputs_;
  OrtHandle<OrtIoBinding> binding_;
};

}  // namespace ort_runner
