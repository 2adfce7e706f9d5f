#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/signature.hpp"
#include "model/nested_graph.hpp"
#include "platform/file.hpp"

namespace ort_runner {

// Limits on what a model may declare, far above any real one. They bound the cost of a bad file.
inline constexpr int kMaxNesting = 100;
inline constexpr std::size_t kMaxInputsOrOutputs = 1'000'000;

// All that one walk through a file finds. The signature, the Graph and the StoredModel come from
// it.
struct ParsedModel {
  ModelInfo info;  // without its files, and without what model_info() adds
  // Each external data file, as the model spells it, and the least size that it must have.
  std::map<std::string, std::uint64_t> external_sizes;
  NestedGraph main;
  Functions functions;

  // Views of an ONNX file: the main graph's ValueInfoProtos, and the FunctionProtos.
  struct Messages {
    std::vector<std::string_view> inputs;
    std::vector<std::string_view> outputs;
    std::vector<std::string_view> inner_values;
    std::vector<std::string_view> functions;
  } messages;

  // `floats` is the part of `file` that holds a float32 weight's values. It is not read.
  void add_weight(std::string_view name, const Literal& weight, std::string_view file,
                  std::string_view floats);
  void add_opset(std::string_view domain, std::int64_t version);
};

// Is told how many of the file's bytes a parser has passed.
using BytesPassed = std::function<void(std::size_t)>;

// Keeps the file's pages out of memory while it is parsed.
BytesPassed release_pages_behind(const MappedFile& file);

// All throw Malformed. parse_model() tells the two formats apart.
ParsedModel parse_onnx(std::string_view bytes, const BytesPassed& passed = nullptr);
ParsedModel parse_ort(std::string_view bytes, const BytesPassed& passed = nullptr);
ParsedModel parse_model(std::string_view bytes, const BytesPassed& passed = nullptr);

// Adds the graph, its size and its precision, and sets apart the inputs that are weights.
ModelInfo model_info(ParsedModel parsed);

}  // namespace ort_runner
