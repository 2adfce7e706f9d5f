#pragma once

#include <cstdint>

// Slots of the tables in ONNX Runtime's ort.fbs.
namespace ort_runner::fbs {

// clang-format off
namespace session { enum : std::uint8_t { kModel = 1 }; }
namespace model { enum : std::uint8_t { kIrVersion = 0, kOpsets = 1, kProducerName = 2,
  kProducerVersion = 3, kDomain = 4, kModelVersion = 5, kDocString = 6, kGraph = 7,
  kMetadata = 9 }; }
namespace graph { enum : std::uint8_t { kInitializers = 0, kNodeArgs = 1, kNodes = 2, kInputs = 5,
  kOutputs = 6, kSparseInitializers = 7 }; }
namespace pair { enum : std::uint8_t { kFirst = 0, kSecond = 1 }; }
namespace named { enum : std::uint8_t { kName = 0, kType = 2 }; }
namespace type_info { enum : std::uint8_t { kWhich = 1, kValue = 2 }; }
namespace which_type { enum : std::uint8_t { kTensor = 1, kSequence = 2, kMap = 3 }; }
namespace dimension { enum : std::uint8_t { kWhich = 0, kSize = 1, kName = 2 }; }
namespace which_dimension { enum : std::uint8_t { kSize = 1 }; }
namespace node { enum : std::uint8_t { kName = 0, kDomain = 2, kOpType = 5, kInputs = 8,
  kOutputs = 9, kAttributes = 10 }; }
namespace attribute { enum : std::uint8_t { kName = 0, kType = 2, kFloat = 3, kInt = 4, kString = 5,
  kTensor = 6, kGraph = 7, kFloats = 8, kInts = 9, kStrings = 10 }; }
namespace attribute_type { enum : std::uint8_t { kFloat = 1, kInt = 2, kString = 3 }; }
namespace tensor { enum : std::uint8_t { kName = 0, kDims = 2, kType = 3, kRawData = 4,
  kStrings = 5 }; }
// clang-format on

}  // namespace ort_runner::fbs
