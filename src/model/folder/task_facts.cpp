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

void add_text_facts(const Plan& plan, TaskFacts& facts) {
  facts.text_of_tokens = plan.wiring.text_of_tokens;
  if (facts.generates) return;
  // PaddleOCR's recognisers list their characters, and have one more class for a space.
  if (const auto listed = facts.metadata.find("character"); listed != facts.metadata.end()) {
    for (const std::string_view line : split(listed->second, '\n')) {
      if (!line.empty()) facts.characters.emplace_back(line.substr(0, line.find('\r')));
    }
    Detokeniser text_of{facts.characters};
    text_of.pieces.emplace_back(" ");
    facts.text_of_tokens = std::move(text_of);
    return;
  }
  const bool is_ctc = facts.architecture.ends_with("ForCTC") || facts.asked == TaskKind::kText;
  // A model that takes tokens has its tokeniser for those.
  if (!is_ctc && std::ranges::none_of(plan.model().inputs, [](const ValueInfo& input) {
        return element_kind(input.type.element) == ElementKind::kFloat;
      }))
    return;
  auto text_of = read_detokeniser(plan.model(), plan.measured.preparing.processor);
  if (!text_of || !(is_ctc || text_of->is_of_characters)) return;
  facts.characters = text_of->pieces;
  facts.blank = text_of->blank;
  facts.text_of_tokens = std::move(*text_of);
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
  add_text_facts(plan, facts);
  return facts;
}

}  // namespace ort_runner
