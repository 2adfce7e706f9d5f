#include "model/parsed_model.hpp"

#include <unordered_set>
#include <utility>

#include "model/model_file.hpp"
#include "model/precision.hpp"

namespace ort_runner {
namespace {

// The kernel maps the neighbours of each page that is read, which adds up in a large file.
constexpr std::size_t kReleaseEvery = std::size_t{4} << 20;

// A graph input that has an initializer is a weight, and the caller need not feed it.
void drop_weights_from_inputs(const NestedGraph& main, ModelInfo& info) {
  std::unordered_set<std::string_view> weights;
  for (const NestedConstant& dense : main.constants) weights.insert(dense.name);
  for (const NestedConstant& sparse : main.sparse_constants) weights.insert(sparse.name);
  for (ValueInfo& input : std::exchange(info.inputs, {})) {
    input.type.has_default = weights.contains(input.name);
    (input.type.has_default ? info.inputs_with_defaults : info.inputs).push_back(std::move(input));
  }
}

}  // namespace

void ParsedModel::add_weight(std::string_view name, const Literal& weight, std::string_view file,
                             std::string_view floats) {
  info.weights.add(name, weight.type, weight.shape);
  // A list that is not packed shows as one number too.
  if (weight.type != ElementType::kFloat32 || floats.size() <= sizeof(float)) return;
  info.weights.floats.push_back({std::string(name), "",
                                 static_cast<std::uint64_t>(floats.data() - file.data()),
                                 floats.size() / sizeof(float)});
}

// ONNX's own operators have two spellings of their domain.
void ParsedModel::add_opset(std::string_view domain, std::int64_t version) {
  info.opsets[std::string(domain.empty() ? "ai.onnx" : domain)] = version;
}

BytesPassed release_pages_behind(const MappedFile& file) {
  return [&file, released = std::size_t{0}](std::size_t position) mutable {
    if (position < released + kReleaseEvery) return;
    file.release_pages();
    released = position;
  };
}

ParsedModel parse_model(std::string_view bytes, const BytesPassed& passed) {
  return is_ort_format(bytes) ? parse_ort(bytes, passed) : parse_onnx(bytes, passed);
}

ModelInfo model_info(ParsedModel parsed) {
  ModelInfo& info = parsed.info;
  drop_weights_from_inputs(parsed.main, info);
  info.node_count = parsed.main.nodes.size();
  info.precision = lowest_precision(parsed.main, parsed.functions, info.inputs);
  info.graph = std::make_shared<const Graph>(
      flatten(std::move(parsed.main), parsed.functions, info.outputs));
  return std::move(info);
}

}  // namespace ort_runner
