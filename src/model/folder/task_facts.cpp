#include "model/folder/task_facts.hpp"

#include <algorithm>

#include "model/folder/class_names.hpp"
#include "model/folder/config_file.hpp"
#include "model/graph.hpp"
#include "model/tokens/detokeniser.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kOnlyMoveValues =
    "Identity Cast Reshape Flatten Squeeze Unsqueeze Transpose Dropout QuantizeLinear "
    "DequantizeLinear ms.QuantizeLinear ms.DequantizeLinear Resize Upsample ReduceMean "
    "ai.onnx.ml.ZipMap";

KeyValues last_operators_of(const Graph& graph) {
  std::vector<const Node*> makers(graph.value_count);
  for (const Node& node : graph.nodes) {
    for (const ValueId value : node.outputs)
      if (value != kNoValue) makers.at(static_cast<std::size_t>(value)) = &node;
  }
  KeyValues operators;
  for (const auto& [name, value] : graph.outputs) {
    ValueId source = value;
    const Node* node = makers.at(static_cast<std::size_t>(source));
    // A damaged graph may have a cycle.
    for (std::size_t steps = 0; node != nullptr && steps < graph.nodes.size(); ++steps) {
      // An If takes its condition, and then the outputs of its first branch.
      const auto place = static_cast<std::size_t>(
          node->op == "If" ? 1 + (std::ranges::find(node->outputs, source) - node->outputs.begin())
                           : 0);
      if ((place == 0 && !is_one_of(node->op, kOnlyMoveValues)) || place >= node->inputs.size())
        break;
      source = node->inputs[place];
      node = source == kNoValue ? nullptr : makers.at(static_cast<std::size_t>(source));
    }
    if (node != nullptr) operators[name] = node->op;
  }
  return operators;
}

}  // namespace

TaskFacts task_facts_of(const Plan& plan, const AccuracySettings& settings) {
  const ModelInfo& model = plan.model();
  TaskFacts facts{.asked = settings.task,
                  .output = settings.scored_output,
                  .metadata = model.metadata,
                  .class_names = ClassNames(model).by_number(),
                  .generates = plan.traits().changes_shapes,
                  .is_stream = plan.traits().carries_state,
                  .has_gate_on_answers = settings.limits.min_agreement.has_value()};
  if (model.graph) {
    facts.last_operators = last_operators_of(*model.graph);
    facts.has_nms = std::ranges::any_of(model.graph->nodes, [](const Node& node) {
      return node.op == "NonMaxSuppression" || contains(node.op, "NMS");
    });
  }
  for (const PlannedInput& input : plan.inputs.inputs) {
    const InputRecipe& recipe = input.recipe;
    facts.input_names.push_back(recipe.name);
    facts.input_shapes.push_back(recipe.shape);
    const std::string name = lower_case(recipe.name);
    if (!facts.mask_input && recipe.shape.size() == 2 &&
        (contains(name, "attention_mask") || contains(name, "input_mask") || name == "mask"))
      facts.mask_input = recipe.name;
  }
  // sentence-transformers keeps its pooling in a folder of its own.
  for (const ConfigFile& config :
       own_and_shared_configs(model, {"config.json", "1_Pooling/config.json"})) {
    if (facts.architecture.empty() && config.at("architectures").is_array()) {
      for (const Json& name : config.at("architectures"))
        if (name.is_string()) facts.architecture = name.get<std::string>();
    }
    facts.is_multi_label |= config.text("problem_type") == "multi_label_classification";
    if (config.at("pooling_mode_cls_token") == true) facts.pooling = "first";
    if (config.at("pooling_mode_lasttoken") == true) facts.pooling = "last";
  }
  return facts;
}

}  // namespace ort_runner
