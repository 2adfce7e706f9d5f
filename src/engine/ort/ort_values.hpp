#pragma once

#include <vector>

#include "core/tensor.hpp"
#include "engine/engine.hpp"
#include "engine/ort/ort_library.hpp"

// Between this program's tensors and the runtime's values.
namespace ort_runner {

OrtAllocator* default_allocator(const OrtLibrary& ort);
OrtHandle<OrtMemoryInfo> cpu_memory(const OrtLibrary& ort);

// Numeric data is used in place.
OrtHandle<OrtValue> make_ort_value(const OrtLibrary& ort, NamedTensor& input);

// Empty unless the value is a tensor.
std::optional<Shape> tensor_shape(const OrtLibrary& ort, const OrtValue* value);

// Appends a copy of each tensor in the value.
void copy_value(const OrtLibrary& ort, const std::string& name, OrtValue* value,
                std::vector<NamedTensor>& copies);

OrtHandle<OrtValue> zero_value(const OrtLibrary& ort, ElementType type, const Shape& shape);
TensorView view_of_value(const OrtLibrary& ort, OrtValue* value);

}  // namespace ort_runner
