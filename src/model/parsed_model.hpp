#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/signature.hpp"
#include "formats/flatbuffer.hpp"

namespace ort_runner {

// Limits on what a model may declare, far above any real one. They bound the cost of a bad file.
inline constexpr int kMaxNesting = 100;
inline constexpr std::size_t kMaxInputsOrOutputs = 1'000'000;

struct ParsedModel {
  ModelInfo info;  // the files are not filled in
  // Each external data file, as the model spells it, and the least size that it must have.
  std::map<std::string, std::uint64_t> external_sizes;
};

// Both throw Malformed. `passed` is told how far into the bytes the parser has got.
ParsedModel parse_onnx(std::string_view bytes,
                       const std::function<void(std::size_t)>& passed = nullptr);
ParsedModel parse_ort(std::string_view bytes);

// Tells `passed`, if there is one, where in `bytes` this part of them ends.
inline void report_passed(std::string_view bytes, std::string_view part,
                          const std::function<void(std::size_t)>& passed) {
  if (passed) passed(static_cast<std::size_t>(part.data() - bytes.data()) + part.size());
}

Shape ort_tensor_shape(const flatbuffer::Table& tensor);

// A graph input that has an initializer is a weight, and the caller need not feed it.
void drop_weights_from_inputs(const std::set<std::string>& weights, ModelInfo& info);

// `data` is a part of `file`, and is not read.
void note_floats(std::string_view name, std::string_view file, std::string_view data,
                 ModelInfo& info);

// ONNX's own operators have two spellings of their domain.
void add_opset(std::string_view domain, std::int64_t version, ModelInfo& info);

}  // namespace ort_runner
