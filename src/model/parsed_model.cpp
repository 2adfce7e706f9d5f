#include "model/parsed_model.hpp"

namespace ort_runner {

void drop_weights_from_inputs(const std::set<std::string>& weights, ModelInfo& info) {
  info.weights_listed_as_inputs = std::erase_if(
      info.inputs, [&](const ValueInfo& input) { return weights.contains(input.name); });
}

void add_opset(std::string_view domain, std::int64_t version, ModelInfo& info) {
  info.opsets[std::string(domain.empty() ? "ai.onnx" : domain)] = version;
}

}  // namespace ort_runner
