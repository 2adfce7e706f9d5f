#pragma once

#include <cstdint>

// Field numbers of ONNX's protobuf messages.
namespace ort_runner::onnx {

// clang-format off
namespace model { enum : std::uint8_t { kIrVersion = 1, kProducerName = 2, kProducerVersion = 3,
  kDomain = 4, kModelVersion = 5, kDocString = 6, kGraph = 7, kOpsetImport = 8, kMetadata = 14,
  kFunction = 25 }; }
namespace opset { enum : std::uint8_t { kDomain = 1, kVersion = 2 }; }
namespace entry { enum : std::uint8_t { kKey = 1, kValue = 2 }; }
namespace function { enum : std::uint8_t { kName = 1, kInput = 4, kOutput = 5, kNode = 7,
  kDomain = 10, kAttribute = 11, kOverload = 13 }; }
namespace graph { enum : std::uint8_t { kNode = 1, kName = 2, kInitializer = 5, kInput = 11,
  kOutput = 12, kValueInfo = 13, kSparseInitializer = 15 }; }
namespace node { enum : std::uint8_t { kInput = 1, kOutput = 2, kName = 3, kOpType = 4,
  kAttribute = 5, kDomain = 7, kOverload = 8 }; }
namespace attribute { enum : std::uint8_t { kName = 1, kFloat = 2, kInt = 3, kString = 4,
  kTensor = 5, kGraph = 6, kFloats = 7, kInts = 8, kStrings = 9, kTensors = 10, kGraphs = 11,
  kType = 20, kReference = 21, kSparseTensor = 22, kSparseTensors = 23 }; }
namespace tensor { enum : std::uint8_t { kDims = 1, kDataType = 2, kFloatData = 4, kInt32Data = 5,
  kStringData = 6, kInt64Data = 7, kName = 8, kRawData = 9, kDoubleData = 10, kUint64Data = 11,
  kExternalData = 13, kDataLocation = 14 }; }
namespace container { enum : std::uint8_t { kTensors = 3, kSequences = 5 }; }
namespace sparse_tensor { enum : std::uint8_t { kValues = 1, kIndices = 2 }; }
namespace value_info { enum : std::uint8_t { kName = 1, kType = 2 }; }
namespace type { enum : std::uint8_t { kTensor = 1, kSequence = 4, kMap = 5, kSparseTensor = 8,
  kOptional = 9 }; }
namespace tensor_type { enum : std::uint8_t { kElementType = 1, kShape = 2 }; }
namespace container_type { enum : std::uint8_t { kElementType = 1 }; }
namespace map_type { enum : std::uint8_t { kKeyType = 1, kValueType = 2 }; }
namespace shape { enum : std::uint8_t { kDim = 1 }; }
namespace dim { enum : std::uint8_t { kValue = 1, kParam = 2 }; }
// clang-format on

}  // namespace ort_runner::onnx
