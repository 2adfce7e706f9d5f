#include "fuzz/exercise.hpp"
#include "model/model_file.hpp"
#include "model/tiny_model.hpp"
#include "unit/support/graph_builder.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

GraphBuilder with_subgraph(const GraphBuilder& inner) {
  GraphBuilder outer;
  outer.node("Custom", {}, {{"inner", inner}});
  return outer;
}

GraphBuilder with_external_floats(std::int64_t count, std::string_view file,
                                  std::string_view offset) {
  GraphBuilder g;
  g.external_weight({count}, file, offset);
  return g;
}

Words operators_of(const Graph& graph) {
  Words ops;
  for (const Node& node : graph.nodes) ops.push_back(node.op);
  return ops;
}

ValueInfo random_input(std::mt19937& random) {
  ValueInfo value{fmt::format("in/{} é", random()),
                  {ValueKind::kTensor, static_cast<ElementType>(1 + (random() % 16))}};
  if (random() % 5 == 0) return value;
  value.type.axes.emplace(random() % 5);
  for (Axis& axis : *value.type.axes) {
    const unsigned kind = random() % 3;
    if (kind == 0) axis.size = static_cast<std::int64_t>(random()) << (random() % 20);
    if (kind == 1) axis.name = fmt::format("axis{}", random());
  }
  return value;
}

TEST(OnnxProperty, ReadsBackAnySignature) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const ValueInfo input = random_input(random);
    GraphBuilder g;
    g.input(input);
    const auto inputs = g.model().inputs;
    ASSERT_EQ(inputs.size(), 1);
    EXPECT_EQ(inputs[0].name, input.name);
    EXPECT_EQ(inputs[0].type.element, input.type.element);
    ASSERT_EQ(declared_shape(inputs[0].type), declared_shape(input.type));
    if (input.type.axes) {
      EXPECT_EQ(axes_text(*inputs[0].type.axes), axes_text(*input.type.axes));
    }
  }
}

TEST(OnnxProperty, RefusesEveryTruncation) {
  const std::string bytes = make_tiny_model().bytes;
  ASSERT_TRUE(accepts(model_from, bytes));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(accepts(model_from, bytes.substr(0, size))) << size;
  }
}

// A FlatBuffer whose every table is the same one, with all its offsets pointing onwards.
std::string self_similar_ort() {
  std::string bytes = bytes_of<std::uint32_t>(32) + "ORTM" + bytes_of<std::uint16_t>(24) +
                      bytes_of<std::uint16_t>(8);
  for (int slot = 0; slot < 10; ++slot) bytes += bytes_of<std::uint16_t>(4);
  while (bytes.size() < 512) {
    bytes += bytes_of(static_cast<std::int32_t>(bytes.size() - 8)) + bytes_of<std::uint32_t>(4);
  }
  return bytes;
}

TEST(ModelProperty, DamageIsRefusedOrHarmless) {
  std::mt19937 random(2);
  const std::string nested = with_subgraph(with_external_floats(1, "a", "0")).bytes();
  for (const std::string& bytes : {make_tiny_model().bytes, nested, self_similar_ort()}) {
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      refused += accepts(model_from, mutate(bytes, random)) ? 0 : 1;
    }
    EXPECT_GT(refused, 1000);
  }
}

TEST(Onnx, AWeightListedAsAnInputIsNotOne) {
  GraphBuilder g;
  g.input(g.weight({}), kFloat32, "");
  g.input("x", kFloat32, "");
  const ModelInfo info = g.model();
  ASSERT_EQ(info.inputs.size(), 1);
  EXPECT_EQ(info.inputs[0].name, "x");
}

TEST(Onnx, FindsExternalDataInSubgraphs) {
  GraphBuilder g = with_subgraph(with_external_floats(2, "sub/b.bin", "0"));
  g.external_weight({4}, "a.bin", "100");
  EXPECT_THAT(parse_onnx(g.bytes()).external_sizes,
              ElementsAre(testing::Pair("a.bin", 116), testing::Pair("sub/b.bin", 8)));
}

TEST(Onnx, RefusesNestingThatWouldOverflowTheStack) {
  GraphBuilder g;
  for (int depth = 0; depth < 200; ++depth) g = with_subgraph(g);
  EXPECT_THAT(error_of([&] { g.model(); }), HasSubstr("nested too deeply"));
}

TEST(Onnx, ACompiledContextIsAFileOrIsCutShort) {
  const std::string context(100'000, 'c');
  GraphBuilder g;
  g.node("ms.EPContext", {}, {{"embed_mode", 0}, {"ep_cache_context", "m.bin"}});
  g.node("ms.EPContext", {},
         {{"ep_cache_context", context.c_str()}, {"source", "QNNExecutionProvider"}});
  EXPECT_THAT(parse_onnx(g.bytes()).external_sizes, ElementsAre(testing::Pair("m.bin", 0)));
  const ModelInfo model = g.model();
  EXPECT_EQ(model.compiled_for, "qnn");
  EXPECT_EQ(model.graph->nodes.at(1).attributes.at(0).second.strings.at(0).size(), 4096);
}

TEST(Onnx, PrecisionIsThatOfWhatTheOutputsNeed) {
  GraphBuilder g;
  const auto x = g.input("x", kFloat32, "4");
  const auto half = g.node("Cast", {x}, {{"to", kFloat16}});
  g.node("QuantizeLinear", {x});
  g.output("y", g.node("Relu", {x}));
  EXPECT_EQ(g.model().precision, Precision::kFull);
  GraphBuilder branch("then/");
  branch.output("inner", half);
  g.output("z", g.node("If", {x}, {{"then_branch", branch}}));
  EXPECT_EQ(g.model().precision, Precision::kHalf);
}

TEST(FlatGraph, InlinesFunctionsAndPutsEachNodeAfterItsOperands) {
  GraphBuilder body;
  body.output("Neg1", body.node("Neg", {body.input("a", kFloat32, "")}));
  GraphBuilder g;
  g.function("Negate", body);
  g.output("Relu1", g.node("Relu", {"Negate1"}));
  g.node("Negate", {g.input("x", kFloat32, "")});
  EXPECT_THAT(operators_of(*g.model().graph), ElementsAre("Neg", "Identity", "Relu"));
}

TEST(FlatGraph, AFunctionThatCallsItselfIsInlinedToABoundedDepth) {
  GraphBuilder body;
  body.output("Again1", body.node("Again", {body.input("a", kFloat32, "")}));
  GraphBuilder g;
  g.function("Again", body);
  g.node("Again", {g.input("x", kFloat32, "")});
  EXPECT_EQ(g.model().graph->nodes.size(), 101);
}

TEST(ModelFile, IsReadOnceWhileInUseUnlessItChanges) {
  const TemporaryFolder folder;
  GraphBuilder g;
  const std::string path = folder.write("m.onnx", g.bytes());
  std::optional<ModelInfo> first = read_model(path);
  first->graph_name = "changed in a copy";
  EXPECT_EQ(read_model(path).graph, first->graph);
  EXPECT_EQ(read_model(path).graph_name, "");
  g.node("Relu", {});
  folder.write("m.onnx", g.bytes());
  EXPECT_THAT(operators_of(*read_model(path).graph), ElementsAre("Relu"));
  const std::weak_ptr graph = first->graph;
  first.reset();
  EXPECT_TRUE(graph.expired());
}

TEST(ModelFile, ExternalDataMustBeWhole) {
  const TemporaryFolder folder;
  ModelInfo model =
      read_model(folder.write("m.onnx", with_external_floats(4, "w.bin", "0").bytes()));
  const auto check = [&] { check_external_data(model); };
  EXPECT_THAT(error_of(check), AllOf(HasSubstr("w.bin"), HasSubstr("missing")));
  folder.write("w.bin", std::string(15, 'x'));
  EXPECT_THAT(error_of(check), HasSubstr("has 15 bytes and the model needs 16"));
  folder.write("w.bin", std::string(20, 'x'));
  check();
  EXPECT_EQ(model.external_data.at(0).size_bytes, 20);
}

}  // namespace
}  // namespace ort_runner::test
