#include "report/model_json.hpp"

#include "report/inputs_report.hpp"

namespace ort_runner {
namespace {

Json file_json(const ModelFile& file) {
  return {
      {"path", file.path}, {"size_bytes", file.size_bytes}, {"content_hash", file.content_hash}};
}

Json values_json(const std::vector<ValueInfo>& values) {
  Json list = Json::array();
  for (const auto& [name, type] : values) {
    list.push_back({{"name", name},
                    {"dtype", type_name(type)},
                    {"shape", declared_shape(type)},
                    {"symbolic_dims", axis_names_json(type)}});
  }
  return list;
}

}  // namespace

Json model_json(const ModelInfo& model) {
  Json external_data = Json::array();
  for (const ModelFile& file : model.external_data) external_data.push_back(file_json(file));
  Json json = file_json(model.file);
  json.update({{"format", model.format == ModelFormat::kOrt ? "ort" : "onnx"},
               {"external_data", std::move(external_data)},
               {"ir_version", model.ir_version},
               {"opsets", model.opsets},
               {"producer_name", model.producer_name},
               {"producer_version", model.producer_version},
               {"domain", model.domain},
               {"model_version", model.model_version},
               {"description", model.description},
               {"graph_name", model.graph_name},
               {"node_count", model.node_count},
               {"metadata", model.metadata}});
  if (model.compiled_for) json["compiled_for"] = *model.compiled_for;
  return json;
}

Json axis_names_json(const ValueType& type) {
  if (!type.axes) return nullptr;
  Json names = Json::array();
  for (const Axis& axis : *type.axes) names.push_back(axis.name.empty() ? Json() : Json(axis.name));
  return names;
}

Json signature_json(const ModelInfo& model, const InputPlan& plan) {
  Json inputs = values_json(model.inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i]["reason"] = i < plan.inputs.size() ? Json(plan.inputs[i].reason) : Json();
  }
  return {{"inputs", std::move(inputs)},
          {"outputs", values_json(model.outputs)},
          {"planned_inputs", inputs_json(plan)}};
}

}  // namespace ort_runner
