#include "model/parsed_model.hpp"

#include <utility>

namespace ort_runner {

void drop_weights_from_inputs(const std::set<std::string>& weights, ModelInfo& info) {
  for (ValueInfo& input : std::exchange(info.inputs, {})) {
    input.type.has_default = weights.contains(input.name);
    (input.type.has_default ? info.inputs_with_defaults : info.inputs).push_back(std::move(input));
  }
}

void note_floats(std::string_view name, std::string_view file, std::string_view data,
                 ModelInfo& info) {
  // A list that is not packed shows as one number too.
  if (data.size() <= sizeof(float)) return;
  info.weights.floats.push_back({std::string(name), "",
                                 static_cast<std::uint64_t>(data.data() - file.data()),
                                 data.size() / sizeof(float)});
}

void add_opset(std::string_view domain, std::int64_t version, ModelInfo& info) {
  info.opsets[std::string(domain.empty() ? "ai.onnx" : domain)] = version;
}

}  // namespace ort_runner
