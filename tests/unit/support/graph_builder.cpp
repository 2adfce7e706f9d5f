#include "unit/support/graph_builder.hpp"

#include <fmt/format.h>

#include "formats/protobuf.hpp"
#include "model/parsed_model.hpp"

// The field numbers are written out, so that the tests do not share the parser's table.
namespace ort_runner::test {
namespace {

using protobuf::bytes_field;
using protobuf::integer_field;

constexpr std::uint64_t kMostWrittenBytes = 1 << 16;

template <class T>
std::string raw_bytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const char*>(values.data());
  return {first, first + (values.size() * sizeof(T))};
}

ValueInfo declared_tensor(const std::string& name, ElementType type, std::string_view axes) {
  ValueInfo value{name, {ValueKind::kTensor, type, std::vector<Axis>()}};
  for (std::string_view word : split(axes, ',')) {
    if (word.starts_with(' ')) word.remove_prefix(1);
    if (word.empty()) continue;
    Axis& axis = value.type.axes->emplace_back();
    if (const auto size = leading_number(word)) {
      axis.size = static_cast<std::int64_t>(*size);
    } else if (word != "?") {
      axis.name = word;
    }
  }
  return value;
}

std::string encoded_value(const ValueInfo& value) {
  if (value.type.kind == ValueKind::kUnknown) return bytes_field(1, value.name);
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

}  // namespace

Attribute::Attribute(std::string_view name, std::int64_t value)
    : encoded(bytes_field(1, name) + integer_field(3, value)) {}

Attribute::Attribute(std::string_view name, double value)
    : encoded(bytes_field(1, name) + '\x15' + raw_bytes<float>({static_cast<float>(value)})) {}

Attribute::Attribute(std::string_view name, const char* value)
    : encoded(bytes_field(1, name) + bytes_field(4, value)) {}

Attribute::Attribute(std::string_view name, const Shape& values) : encoded(bytes_field(1, name)) {
  for (const std::int64_t value : values) encoded += integer_field(8, value);
}

Attribute::Attribute(std::string_view name, const GraphBuilder& subgraph)
    : encoded(bytes_field(1, name) + bytes_field(6, subgraph.graph_bytes())) {}

std::string GraphBuilder::input(const std::string& name, ElementType type, std::string_view axes) {
  return input(declared_tensor(name, type, axes));
}

std::string GraphBuilder::input(const ValueInfo& value) { return inputs_.emplace_back(value).name; }

void GraphBuilder::output(const std::string& name, const std::string& value) {
  add_output({name}, value);
}

void GraphBuilder::output(const std::string& name, const std::string& value, ElementType type,
                          std::string_view axes) {
  add_output(declared_tensor(name, type, axes), value);
}

void GraphBuilder::add_output(const ValueInfo& output, const std::string& value) {
  if (output.name != value) add_node("Identity", {value}, {output.name}, {});
  outputs_.push_back(output);
}

std::string GraphBuilder::weight(const Shape& shape, ElementType type, std::string name) {
  const std::uint64_t size = byte_size(type, shape).value_or(0);
  const std::string zeros(static_cast<std::size_t>(size <= kMostWrittenBytes ? size : 0), '\0');
  return constant(std::move(name), type, shape, bytes_field(9, zeros));
}

std::string GraphBuilder::external_weight(const Shape& shape, std::string_view file,
                                          std::string_view offset) {
  const auto entry = [](std::string_view key, std::string_view value) {
    return bytes_field(13, bytes_field(1, key) + bytes_field(2, value));
  };
  return constant("", ElementType::kFloat32, shape,
                  entry("location", file) + entry("offset", offset) + integer_field(14, 1));
}

std::string GraphBuilder::integer(std::int64_t value) {
  return constant("", ElementType::kInt64, {}, integer_field(7, value));
}

std::string GraphBuilder::integers(const std::vector<std::int64_t>& values) {
  return constant("", ElementType::kInt64, {std::ssize(values)}, bytes_field(9, raw_bytes(values)));
}

std::string GraphBuilder::number(float value) {
  return constant("", ElementType::kFloat32, {}, bytes_field(4, raw_bytes<float>({value})));
}

std::string GraphBuilder::numbers(const std::vector<float>& values) {
  return constant("", ElementType::kFloat32, {std::ssize(values)},
                  bytes_field(9, raw_bytes(values)));
}

std::string GraphBuilder::constant(std::string name, ElementType type, const Shape& shape,
                                   std::string_view data_fields) {
  if (name.empty()) name = new_name("w");
  std::string tensor;
  for (const std::int64_t size : shape) tensor += integer_field(1, size);
  tensor += integer_field(2, static_cast<int>(type)) + bytes_field(8, name);
  initializers_ += bytes_field(5, tensor.append(data_fields));
  return name;
}

std::string GraphBuilder::node(std::string_view op, const Words& inputs,
                               const std::vector<Attribute>& attributes) {
  return node_with_outputs(1, op, inputs, attributes).front();
}

Words GraphBuilder::node_with_outputs(std::size_t count, std::string_view op, const Words& inputs,
                                      const std::vector<Attribute>& attributes) {
  const std::string name = new_name(op.substr(op.rfind('.') + 1));
  Words outputs;
  for (std::size_t i = 0; i < count; ++i)
    outputs.push_back(i == 0 ? name : fmt::format("{}:{}", name, i));
  add_node(op, inputs, outputs, attributes);
  return outputs;
}

void GraphBuilder::add_node(std::string_view op, const Words& inputs, const Words& outputs,
                            const std::vector<Attribute>& attributes) {
  const bool is_microsofts = op.starts_with("ms.");
  std::string& encoded = nodes_.emplace_back();
  for (const std::string& name : inputs) encoded += bytes_field(1, name);
  for (const std::string& name : outputs) encoded += bytes_field(2, name);
  encoded += bytes_field(4, is_microsofts ? op.substr(3) : op);
  for (const Attribute& attribute : attributes) encoded += bytes_field(5, attribute.encoded);
  if (is_microsofts) encoded += bytes_field(7, "com.microsoft");
}

void GraphBuilder::function(std::string_view op, const GraphBuilder& body) {
  std::string encoded = bytes_field(1, op);
  for (const ValueInfo& value : body.inputs_) encoded += bytes_field(4, value.name);
  for (const ValueInfo& value : body.outputs_) encoded += bytes_field(5, value.name);
  for (const std::string& one : body.nodes_) encoded += bytes_field(7, one);
  functions_ += bytes_field(25, encoded);
}

std::string GraphBuilder::new_name(std::string_view kind) {
  return fmt::format("{}{}{}", prefix_, kind, ++counts_[std::string(kind)]);
}

std::string GraphBuilder::graph_bytes() const {
  std::string graph;
  for (const std::string& one : nodes_) graph += bytes_field(1, one);
  graph += initializers_;
  for (const ValueInfo& value : inputs_) graph += bytes_field(11, encoded_value(value));
  for (const ValueInfo& value : outputs_) graph += bytes_field(12, encoded_value(value));
  return graph;
}

std::string GraphBuilder::bytes() const {
  return integer_field(1, 8) + bytes_field(7, graph_bytes()) +
         bytes_field(8, integer_field(2, 17)) + functions_;
}

ModelInfo GraphBuilder::model() const {
  ModelInfo info = model_info(parse_onnx(bytes()));
  info.file.path = "/no/such/folder/model.onnx";  // so that no configuration lies beside it
  return info;
}

}  // namespace ort_runner::test
