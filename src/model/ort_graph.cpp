#include "model/flatbuffer.hpp"
#include "model/nested_graph.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;
using flatbuffer::Vector;

// Slots of the tables in ONNX Runtime's ort.fbs.
// clang-format off
constexpr unsigned kSessionModel = 1;
constexpr unsigned kModelGraph = 7;
namespace graph { enum : std::uint8_t { kInitializers = 0, kNodes = 2, kInputs = 5, kOutputs = 6 }; }
namespace node { enum : std::uint8_t { kName = 0, kDomain = 2, kOpType = 5, kInputs = 8,
  kOutputs = 9, kAttributes = 10 }; }
namespace attribute { enum : std::uint8_t { kName = 0, kType = 2, kFloat = 3, kInt = 4, kString = 5,
  kTensor = 6, kGraph = 7, kFloats = 8, kInts = 9, kStrings = 10 }; }
namespace attribute_type { enum : std::uint8_t { kFloat = 1, kInt = 2, kString = 3 }; }
namespace tensor { enum : std::uint8_t { kName = 0, kDims = 2, kType = 3, kRawData = 4,
  kStrings = 5 }; }
// clang-format on

std::vector<std::string> read_strings(const Vector& list) {
  std::vector<std::string> strings;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a damaged file can claim any size
  for (std::uint32_t i = 0; i < list.size(); ++i) strings.emplace_back(list.string(i));
  return strings;
}

Literal read_tensor(const Table& table) {
  const Vector dims = table.vector(tensor::kDims);
  if (dims.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  Shape shape;
  for (std::uint32_t i = 0; i < dims.size(); ++i) shape.push_back(dims.scalar<std::int64_t>(i));
  const auto type = static_cast<ElementType>(table.scalar<std::int32_t>(tensor::kType));
  if (!is_worth_keeping(type, shape)) return {shape};
  Tensor value(type, shape);
  const Vector strings = table.vector(tensor::kStrings);
  const std::string_view bytes = table.string(tensor::kRawData);
  if (bytes.size() != value.bytes().size() || strings.size() != value.strings().size())
    return {shape};
  bytes.copy(value.bytes().data(), bytes.size());
  std::ranges::move(read_strings(strings), value.strings().begin());
  return literal_of(value);
}

Literal read_value(const Table& table) {
  if (const auto held = table.table(attribute::kTensor)) return read_tensor(*held);
  Literal value;
  switch (table.scalar<std::int32_t>(attribute::kType)) {
    case attribute_type::kFloat: value.add(double{table.scalar<float>(attribute::kFloat)}); break;
    case attribute_type::kInt: value.add(table.scalar<std::int64_t>(attribute::kInt)); break;
    case attribute_type::kString: value.add(table.string(attribute::kString)); break;
    default: break;
  }
  value.shape.clear();
  const Vector floats = table.vector(attribute::kFloats);
  for (std::uint32_t i = 0; i < floats.size(); ++i) value.add(double{floats.scalar<float>(i)});
  const Vector integers = table.vector(attribute::kInts);
  for (std::uint32_t i = 0; i < integers.size(); ++i) value.add(integers.scalar<std::int64_t>(i));
  for (const std::string& text : read_strings(table.vector(attribute::kStrings))) value.add(text);
  return value;
}

NestedGraph read_graph(const Table& table, int depth, const std::function<void()>& step) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  NestedGraph nested{read_strings(table.vector(graph::kInputs)),
                     read_strings(table.vector(graph::kOutputs))};
  const Vector constants = table.vector(graph::kInitializers);
  for (std::uint32_t i = 0; i < constants.size(); ++i) {
    const Table constant = constants.table(i);
    nested.constants.emplace_back(constant.string(tensor::kName), read_tensor(constant));
    step();
  }
  const Vector nodes = table.vector(graph::kNodes);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    const Table source = nodes.table(i);
    NestedNode& added = nested.nodes.emplace_back(
        NestedNode{.op = operator_name(source.string(node::kDomain), source.string(node::kOpType)),
                   .name = std::string(source.string(node::kName)),
                   .inputs = read_strings(source.vector(node::kInputs)),
                   .outputs = read_strings(source.vector(node::kOutputs))});
    const Vector attributes = source.vector(node::kAttributes);
    for (std::uint32_t j = 0; j < attributes.size(); ++j) {
      const Table entry = attributes.table(j);
      added.attributes.push_back(
          {std::string(entry.string(attribute::kName)), "", read_value(entry)});
      if (const auto inner = entry.table(attribute::kGraph)) {
        added.attributes.back().graph.push_back(read_graph(*inner, depth + 1, step));
      }
    }
  }
  return nested;
}

}  // namespace

Graph parse_ort_graph(std::string_view bytes, const std::function<void(std::size_t)>& passed) {
  flatbuffer::Buffer buffer(bytes);
  const auto model = buffer.root().table(kSessionModel);
  const auto main = model ? model->table(kModelGraph) : std::nullopt;
  if (!main) throw Malformed("it has no graph");
  // The tables are scattered, so each weight is counted as the pages that the kernel maps around
  // it.
  std::size_t touched = 0;
  const auto step = [&] {
    if (passed) passed(touched += std::size_t{128} * 1024);
  };
  return flatten(read_graph(*main, 0, step), {});
}

}  // namespace ort_runner
