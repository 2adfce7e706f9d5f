#include "unit/inputs/loop/loop_models.hpp"

namespace ort_runner::test {

GraphBuilder small_decoder(const DecoderParts& parts) {
  using enum ElementType;
  GraphBuilder g;
  const auto layer = [&](const std::string& x) { return g.node("MatMul", {x, g.weight({8, 8})}); };
  const auto scores = [&](const std::string& queries, const std::string& keys) {
    return g.node("MatMul", {queries, g.node("Transpose", {keys}, {{"perm", Shape{0, 2, 1}}})});
  };
  const auto vectors =
      parts.takes_vectors
          ? g.input("a", kFloat32, "batch, length, 8")
          : g.node("Gather", {g.weight({50, 8}), g.input("a", kInt64, parts.token_axes)});
  const auto mask = g.input("b", kInt64, "batch, total");
  const auto places = g.node("Gather", {g.weight({64, 8}), g.input("c", kInt64, parts.token_axes)});
  const auto x = g.node("Add", {vectors, places});
  const auto cached = [&](const std::string& past) {
    if (!parts.has_past) return layer(x);
    return g.node("Concat", {g.input(past, kFloat32, "batch, past, 8"), layer(x)}, {{"axis", 1}});
  };
  const auto keys = cached("d");
  const auto values = cached("e");
  const auto hidden = g.node("Mul", {g.node("Sub", {g.number(1), mask}), g.number(-1e4F)});
  const auto weights = g.node("Softmax", {g.node("Add", {scores(layer(x), keys), hidden})});
  auto mixed = g.node("MatMul", {weights, values});
  if (parts.has_encoder) {
    const auto encoded = g.input("f", kFloat32, "batch, source, 8");
    mixed = g.node("MatMul", {g.node("Softmax", {scores(mixed, encoded)}), encoded});
  }
  g.output("x", parts.has_head ? g.node("MatMul", {mixed, g.weight({8, 50})}) : layer(mixed));
  g.output("y", values, kFloat32, "batch, total, 8");
  g.output("z", keys, kFloat32, "batch, total, 8");
  return g;
}

GraphBuilder smoothing_filter(std::string_view state_axes) {
  using enum ElementType;
  GraphBuilder g;
  const auto added = g.node("MatMul", {g.input("x", kFloat32, "1, 6"), g.weight({6, 4})});
  const auto kept = g.node("Mul", {g.input("s", kFloat32, state_axes), g.number(0.5F)});
  const auto next = g.node("Add", {kept, added});
  g.output("y", g.node("MatMul", {next, g.weight({4, 2})}), kFloat32, "1, 2");
  g.output("t", next, kFloat32, state_axes);
  return g;
}

PlannedLoop plan_stages(const Stages& stages, const Case& measured) {
  ModelSet models;
  for (const auto& [role, built] : stages)
    models.stages.push_back({"stage" + std::to_string(models.stages.size()), role, built.model()});
  std::vector<Warning> warnings;
  LoopPlan loop = plan_loop(models, measured, 1 << 20, warnings);
  return {std::move(loop), std::move(warnings)};
}

Words pairs_text(const std::vector<StatePair>& pairs) {
  Words texts;
  for (const StatePair& pair : pairs) texts.push_back(pair.output + "=" + pair.input);
  return texts;
}

}  // namespace ort_runner::test
