#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/signature.hpp"
#include "formats/tensor_proto.hpp"

// The small messages of an ONNX file. Everything throws Malformed.
namespace ort_runner {

ValueInfo parse_value_info(std::string_view message);

// A StringStringEntryProto: a key and its value.
std::pair<std::string_view, std::string_view> parse_entry(std::string_view message);

struct ExternalPlace {
  std::string location;  // the file, as the model spells it
  std::uint64_t offset = 0;
};

// Where the data of an external tensor starts.
ExternalPlace external_place(const TensorHeader& header);

}  // namespace ort_runner
