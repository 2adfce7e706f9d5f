#include "formats/protobuf.hpp"
#include "fuzz/exercise.hpp"
#include "model/model_file.hpp"
#include "model/tiny_model.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using protobuf::bytes_field;
using protobuf::integer_field;

// The field numbers are written out, so that these tests do not share the parser's table.
std::string encode(const ValueInfo& value) {
  std::string tensor = integer_field(1, static_cast<int>(value.type.element));
  if (value.type.axes) {
    std::string shape;
    for (const Axis& axis : *value.type.axes) {
      const std::string open = axis.name.empty() ? "" : bytes_field(2, axis.name);
      shape += bytes_field(1, axis.is_open() ? open : integer_field(1, axis.size));
    }
    tensor += bytes_field(2, shape);
  }
  return bytes_field(1, value.name) + bytes_field(2, bytes_field(1, tensor));
}

std::string model_of(const std::string& graph) {
  return integer_field(1, 8) + bytes_field(7, graph) + bytes_field(8, integer_field(2, 17));
}

std::string external_floats(const std::string& file, int count, const std::string& offset) {
  return integer_field(1, count) + integer_field(2, 1) + bytes_field(8, "w") +
         bytes_field(13, bytes_field(1, "location") + bytes_field(2, file)) +
         bytes_field(13, bytes_field(1, "offset") + bytes_field(2, offset)) + integer_field(14, 1);
}

std::string node_with_subgraph(const std::string& graph) {
  return bytes_field(1, bytes_field(5, bytes_field(6, graph)));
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
    const auto inputs = parse_onnx(model_of(bytes_field(11, encode(input)))).info.inputs;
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
  ASSERT_TRUE(accepts(parse_model, bytes));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(accepts(parse_model, bytes.substr(0, size))) << size;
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
  const std::string nested =
      model_of(node_with_subgraph(bytes_field(5, external_floats("a", 1, "0"))));
  for (const std::string& bytes : {make_tiny_model().bytes, nested, self_similar_ort()}) {
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      refused += accepts(parse_model, mutate(bytes, random)) ? 0 : 1;
    }
    EXPECT_GT(refused, 1000);
  }
}

TEST(Onnx, AWeightListedAsAnInputIsNotOne) {
  const auto listed = [](const char* name) {
    return bytes_field(11, encode(tensor_input(name, ElementType::kFloat32, {})));
  };
  const ModelInfo info =
      parse_onnx(model_of(listed("w") + listed("x") + bytes_field(5, bytes_field(8, "w")))).info;
  ASSERT_EQ(info.inputs.size(), 1);
  EXPECT_EQ(info.inputs[0].name, "x");
}

TEST(Onnx, FindsExternalDataInSubgraphs) {
  const ParsedModel model = parse_onnx(
      model_of(bytes_field(5, external_floats("a.bin", 4, "100")) +
               node_with_subgraph(bytes_field(5, external_floats("sub/b.bin", 2, "0")))));
  EXPECT_THAT(model.external_sizes,
              ElementsAre(testing::Pair("a.bin", 116), testing::Pair("sub/b.bin", 8)));
}

TEST(Onnx, RefusesNestingThatWouldOverflowTheStack) {
  std::string graph;
  for (int depth = 0; depth < 200; ++depth) graph = node_with_subgraph(graph);
  EXPECT_THAT(error_of([&] { parse_onnx(model_of(graph)); }), HasSubstr("nested too deeply"));
}

TEST(ModelFile, ExternalDataMustBeWhole) {
  const TemporaryFolder folder;
  ModelInfo model = read_model(
      folder.write("m.onnx", model_of(bytes_field(5, external_floats("w.bin", 4, "0")))));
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
