#include <algorithm>

#include "formats/flatbuffer.hpp"
#include "model/ort_fields.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;
using flatbuffer::Vector;

Table required(const std::optional<Table>& table) {
  if (!table) throw Malformed("a required part is missing");
  return *table;
}

std::vector<Axis> read_axes(const Table& shape) {
  const Vector dims = shape.vector(fbs::pair::kFirst);
  if (dims.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  std::vector<Axis> axes(dims.size());
  for (std::uint32_t i = 0; i < dims.size(); ++i) {
    const auto value = dims.table(i).table(fbs::pair::kFirst);
    if (!value) continue;
    if (value->scalar<std::int8_t>(fbs::dimension::kWhich) == fbs::which_dimension::kSize) {
      axes[i].size = std::max(value->scalar<std::int64_t>(fbs::dimension::kSize), kOpenSize);
    } else {
      axes[i].name = value->string(fbs::dimension::kName);
    }
  }
  return axes;
}

ValueType read_type(const std::optional<Table>& info, int depth) {
  if (depth > kMaxNesting) throw Malformed("types are nested too deeply");
  const auto value = info ? info->table(fbs::type_info::kValue) : std::nullopt;
  if (!info || !value) return {};
  const auto element = [&] {
    return static_cast<ElementType>(value->scalar<std::int32_t>(fbs::pair::kFirst));
  };
  ValueType type;
  switch (info->scalar<std::uint8_t>(fbs::type_info::kWhich)) {
    case fbs::which_type::kTensor:
      type = {ValueKind::kTensor, element()};
      if (const auto shape = value->table(fbs::pair::kSecond)) type.axes = read_axes(*shape);
      break;
    case fbs::which_type::kSequence:
      type = {ValueKind::kSequence};
      type.contained.push_back(read_type(value->table(fbs::pair::kFirst), depth + 1));
      break;
    case fbs::which_type::kMap:
      type = {ValueKind::kMap, element()};
      type.contained.push_back(read_type(value->table(fbs::pair::kSecond), depth + 1));
      break;
    default: break;
  }
  return type;
}

std::vector<ValueInfo> read_values(const Vector& names,
                                   const std::map<std::string_view, Table>& described) {
  if (names.size() > kMaxInputsOrOutputs) throw Malformed("it has too many inputs or outputs");
  std::vector<ValueInfo> values;
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    const auto found = described.find(names.string(i));
    if (found == described.end()) throw Malformed("an input or output is not described");
    values.push_back(
        {std::string(found->first), read_type(found->second.table(fbs::named::kType), 0)});
  }
  return values;
}

// Those of subgraphs too. The format has turned constants into initializers.
void note_weights(const Table& graph, int depth, ModelInfo& info) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  const Vector tensors = graph.vector(fbs::graph::kInitializers);
  for (std::uint32_t i = 0; i < tensors.size(); ++i) {
    const Table tensor = tensors.table(i);
    const auto type = static_cast<ElementType>(tensor.scalar<std::int32_t>(fbs::tensor::kType));
    note_float_type(type, info);
    info.weights.add(tensor.string(fbs::tensor::kName), type, ort_tensor_shape(tensor));
  }
  const Vector nodes = graph.vector(fbs::graph::kNodes);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    const Vector attributes = nodes.table(i).vector(fbs::node::kAttributes);
    for (std::uint32_t j = 0; j < attributes.size(); ++j) {
      const auto inner = attributes.table(j).table(fbs::attribute::kGraph);
      if (inner) note_weights(*inner, depth + 1, info);
    }
  }
}

void read_graph(const Table& table, ModelInfo& info) {
  std::map<std::string_view, Table> described;
  const Vector node_args = table.vector(fbs::graph::kNodeArgs);
  for (std::uint32_t i = 0; i < node_args.size(); ++i) {
    const Table value = node_args.table(i);
    described.emplace(value.string(fbs::named::kName), value);
  }
  info.inputs = read_values(table.vector(fbs::graph::kInputs), described);
  info.outputs = read_values(table.vector(fbs::graph::kOutputs), described);
  const Vector nodes = table.vector(fbs::graph::kNodes);
  info.node_count = nodes.size();
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    note_operator(nodes.table(i).string(fbs::node::kOpType), info);
  }

  std::set<std::string> weights;
  const Vector dense = table.vector(fbs::graph::kInitializers);
  for (std::uint32_t i = 0; i < dense.size(); ++i) {
    weights.emplace(dense.table(i).string(fbs::named::kName));
  }
  note_weights(table, 0, info);
  const Vector sparse = table.vector(fbs::graph::kSparseInitializers);
  for (std::uint32_t i = 0; i < sparse.size(); ++i) {
    weights.emplace(required(sparse.table(i).table(fbs::pair::kFirst)).string(fbs::named::kName));
  }
  drop_weights_from_inputs(weights, info);
}

}  // namespace

Shape ort_tensor_shape(const Table& tensor) {
  const Vector dims = tensor.vector(fbs::tensor::kDims);
  if (dims.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  Shape shape(dims.size());
  for (std::uint32_t i = 0; i < dims.size(); ++i) shape[i] = dims.scalar<std::int64_t>(i);
  return shape;
}

ParsedModel parse_ort(std::string_view bytes) {
  flatbuffer::Buffer buffer(bytes);
  const Table table = required(buffer.root().table(fbs::session::kModel));
  ModelInfo info{.format = ModelFormat::kOrt,
                 .ir_version = table.scalar<std::int64_t>(fbs::model::kIrVersion),
                 .model_version = table.scalar<std::int64_t>(fbs::model::kModelVersion)};
  info.producer_name = table.string(fbs::model::kProducerName);
  info.producer_version = table.string(fbs::model::kProducerVersion);
  info.domain = table.string(fbs::model::kDomain);
  info.description = table.string(fbs::model::kDocString);
  const Vector opsets = table.vector(fbs::model::kOpsets);
  for (std::uint32_t i = 0; i < opsets.size(); ++i) {
    const Table opset = opsets.table(i);
    add_opset(opset.string(fbs::pair::kFirst), opset.scalar<std::int64_t>(fbs::pair::kSecond),
              info);
  }
  const Vector metadata = table.vector(fbs::model::kMetadata);
  for (std::uint32_t i = 0; i < metadata.size(); ++i) {
    const Table entry = metadata.table(i);
    info.metadata.emplace(entry.string(fbs::pair::kFirst), entry.string(fbs::pair::kSecond));
  }
  read_graph(required(table.table(fbs::model::kGraph)), info);
  return {std::move(info), {}};
}

}  // namespace ort_runner
