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
namespace function { enum : std::uint8_t { kNode = 7, kAttribute = 11 }; }
namespace graph { enum : std::uint8_t { kNode = 1, kName = 2, kInitializer = 5, kInput = 11,
  kOutput = 12, kSparseInitializer = 15 }; }
namespace node { enum : std::uint8_t { kInput = 1, kOutput = 2, kOpType = 4, kAttribute = 5 }; }
namespace attribute { enum : std::uint8_t { kTensor = 5, kGraph = 6, kTensors = 10, kGraphs = 11,
  kSparseTensor = 22, kSparseTensors = 23 }; }
namespace tensor { enum : std::uint8_t { kDims = 1, kDataType = 2, kName = 8, kRawData = 9,
  kExternalData = 13, kDataLocation = 14 }; }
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
