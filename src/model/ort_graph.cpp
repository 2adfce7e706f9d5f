#include "formats/flatbuffer.hpp"
#include "model/nested_graph.hpp"
#include "model/ort_fields.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;
using flatbuffer::Vector;

std::vector<std::string> read_strings(const Vector& list) {
  std::vector<std::string> strings;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a damaged file can claim any size
  for (std::uint32_t i = 0; i < list.size(); ++i) strings.emplace_back(list.string(i));
  return strings;
}

Literal read_tensor(const Table& table) {
  const Shape shape = ort_tensor_shape(table);
  const auto type = static_cast<ElementType>(table.scalar<std::int32_t>(fbs::tensor::kType));
  if (!is_worth_keeping(type, shape)) return {shape};
  Tensor value(type, shape);
  const Vector strings = table.vector(fbs::tensor::kStrings);
  const std::string_view bytes = table.string(fbs::tensor::kRawData);
  if (bytes.size() != value.bytes().size() || strings.size() != value.strings().size())
    return {shape};
  bytes.copy(value.bytes().data(), bytes.size());
  std::ranges::move(read_strings(strings), value.strings().begin());
  return literal_of(value);
}

Literal read_value(const Table& table) {
  if (const auto held = table.table(fbs::attribute::kTensor)) return read_tensor(*held);
  Literal value;
  switch (table.scalar<std::int32_t>(fbs::attribute::kType)) {
    case fbs::attribute_type::kFloat:
      value.add(double{table.scalar<float>(fbs::attribute::kFloat)});
      break;
    case fbs::attribute_type::kInt:
      value.add(table.scalar<std::int64_t>(fbs::attribute::kInt));
      break;
    case fbs::attribute_type::kString: value.add(table.string(fbs::attribute::kString)); break;
    default: break;
  }
  value.shape.clear();
  const Vector floats = table.vector(fbs::attribute::kFloats);
  for (std::uint32_t i = 0; i < floats.size(); ++i) value.add(double{floats.scalar<float>(i)});
  const Vector integers = table.vector(fbs::attribute::kInts);
  for (std::uint32_t i = 0; i < integers.size(); ++i) value.add(integers.scalar<std::int64_t>(i));
  for (const std::string& text : read_strings(table.vector(fbs::attribute::kStrings))) {
    value.add(text);
  }
  return value;
}

NestedGraph read_graph(const Table& table, int depth, const std::function<void()>& step) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  NestedGraph nested{read_strings(table.vector(fbs::graph::kInputs)),
                     read_strings(table.vector(fbs::graph::kOutputs))};
  const Vector constants = table.vector(fbs::graph::kInitializers);
  for (std::uint32_t i = 0; i < constants.size(); ++i) {
    const Table constant = constants.table(i);
    nested.constants.emplace_back(constant.string(fbs::tensor::kName), read_tensor(constant));
    step();
  }
  const Vector nodes = table.vector(fbs::graph::kNodes);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    const Table source = nodes.table(i);
    NestedNode& added = nested.nodes.emplace_back(NestedNode{
        .op = operator_name(source.string(fbs::node::kDomain), source.string(fbs::node::kOpType)),
        .name = std::string(source.string(fbs::node::kName)),
        .inputs = read_strings(source.vector(fbs::node::kInputs)),
        .outputs = read_strings(source.vector(fbs::node::kOutputs))});
    const Vector attributes = source.vector(fbs::node::kAttributes);
    for (std::uint32_t j = 0; j < attributes.size(); ++j) {
      const Table entry = attributes.table(j);
      added.attributes.push_back(
          {std::string(entry.string(fbs::attribute::kName)), "", read_value(entry)});
      if (const auto inner = entry.table(fbs::attribute::kGraph)) {
        added.attributes.back().graph.push_back(read_graph(*inner, depth + 1, step));
      }
    }
  }
  return nested;
}

}  // namespace

Graph parse_ort_graph(std::string_view bytes, const std::function<void(std::size_t)>& passed) {
  flatbuffer::Buffer buffer(bytes);
  const auto model = buffer.root().table(fbs::session::kModel);
  const auto main = model ? model->table(fbs::model::kGraph) : std::nullopt;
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
