#include "formats/flatbuffer.hpp"
#include "model/nested_graph.hpp"
#include "model/ort_fields.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;

Literal read_tensor(const Table& table) {
  const Shape shape = ort_tensor_shape(table);
  const auto type = static_cast<ElementType>(table.scalar<std::int32_t>(fbs::tensor::kType));
  if (!is_worth_keeping(type, shape)) return {shape};
  Tensor value(type, shape);
  auto strings = table.strings(fbs::tensor::kStrings);
  const std::string_view bytes = table.string(fbs::tensor::kRawData);
  if (bytes.size() != value.bytes().size() || strings.size() != value.strings().size())
    return {shape};
  bytes.copy(value.bytes().data(), bytes.size());
  std::ranges::move(strings, value.strings().begin());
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
  for (const float item : table.scalars<float>(fbs::attribute::kFloats)) value.add(double{item});
  for (const auto item : table.scalars<std::int64_t>(fbs::attribute::kInts)) value.add(item);
  for (const std::string& item : table.strings(fbs::attribute::kStrings)) value.add(item);
  return value;
}

NestedGraph read_graph(const Table& table, int depth, const std::function<void()>& step) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  NestedGraph nested{table.strings(fbs::graph::kInputs), table.strings(fbs::graph::kOutputs)};
  for (const Table& constant : table.tables(fbs::graph::kInitializers)) {
    nested.constants.emplace_back(constant.string(fbs::tensor::kName), read_tensor(constant));
    step();
  }
  for (const Table& source : table.tables(fbs::graph::kNodes)) {
    NestedNode& added = nested.nodes.emplace_back(NestedNode{
        .op = operator_name(source.string(fbs::node::kDomain), source.string(fbs::node::kOpType)),
        .name = std::string(source.string(fbs::node::kName)),
        .inputs = source.strings(fbs::node::kInputs),
        .outputs = source.strings(fbs::node::kOutputs)});
    for (const Table& entry : source.tables(fbs::node::kAttributes)) {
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
