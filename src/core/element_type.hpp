#pragma once

#include <cstdint>
#include <string>

namespace ort_runner {

// Numbered as in ONNX and in ONNX Runtime's C API. A file may hold a number beyond these.
enum class ElementType : std::int32_t {  // NOLINT(performance-enum-size)
  kUndefined = 0,
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUint32 = 12,
  kUint64 = 13,
  kComplex64 = 14,
  kComplex128 = 15,
  kBfloat16 = 16,
};

enum class ElementKind : std::uint8_t { kFloat, kSigned, kUnsigned, kBool, kOther };

std::string type_name(ElementType type);

// kOther for every type that inputs cannot have.
ElementKind element_kind(ElementType type);

// 0 for strings and unknown types.
int element_bits(ElementType type);

}  // namespace ort_runner
