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
  kFloat8E4M3Fn = 17,
  kFloat8E4M3Fnuz = 18,
  kFloat8E5M2 = 19,
  kFloat8E5M2Fnuz = 20,
  kUint4 = 21,
  kInt4 = 22,
  kFloat4E2M1 = 23,
  kFloat8E8M0 = 24,
  kUint2 = 25,
  kInt2 = 26,
};

enum class ElementKind : std::uint8_t { kFloat, kSigned, kUnsigned, kBool, kOther };

std::string type_name(ElementType type);

// kOther for strings, complex numbers and unknown types.
ElementKind element_kind(ElementType type);

// 0 for strings and unknown types.
int element_bits(ElementType type);

}  // namespace ort_runner
