#include <algorithm>

#include "core/text.hpp"
#include "formats/flatbuffer.hpp"
#include "model/ort_fields.hpp"
#include "model/parsed_model.hpp"
#include "model/precision_finder.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;

Table required(const std::optional<Table>& table) {
  if (!table) throw Malformed("a required part is missing");
  return *table;
}

std::vector<Axis> read_axes(const Table& shape) {
  const auto dims = shape.tables(fbs::pair::kFirst);
  if (dims.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  std::vector<Axis> axes(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const auto value = dims[i].table(fbs::pair::kFirst);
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

std::vector<ValueInfo> read_values(const std::vector<std::string>& names,
                                   const std::map<std::string_view, Table>& described) {
  if (names.size() > kMaxInputsOrOutputs) throw Malformed("it has too many inputs or outputs");
  std::vector<ValueInfo> values;
  for (const std::string& name : names) {
    const auto found = described.find(name);
    if (found == described.end()) throw Malformed("an input or output is not described");
    values.push_back({name, read_type(found->second.table(fbs::named::kType), 0)});
  }
  return values;
}

// Those of subgraphs too. The format has turned constants into initializers.
void note_weights(std::string_view file, const Table& graph, int depth, ModelInfo& info,
                  PrecisionFinder& precision) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  for (const Table& tensor : graph.tables(fbs::graph::kInitializers)) {
    const auto type = static_cast<ElementType>(tensor.scalar<std::int32_t>(fbs::tensor::kType));
    precision.add_weight(tensor.string(fbs::tensor::kName), type, ort_tensor_shape(tensor));
    info.weights.add(tensor.string(fbs::tensor::kName), type, ort_tensor_shape(tensor));
    if (type == ElementType::kFloat32) {
      note_floats(tensor.string(fbs::tensor::kName), file, tensor.string(fbs::tensor::kRawData),
                  info);
    }
  }
  for (const Table& node : graph.tables(fbs::graph::kNodes)) {
    ElementType target = ElementType::kUndefined;
    for (const Table& attribute : node.tables(fbs::node::kAttributes)) {
      const auto inner = attribute.table(fbs::attribute::kGraph);
      if (inner) note_weights(file, *inner, depth + 1, info, precision);
      if (attribute.string(fbs::attribute::kName) == "to") {
        target = static_cast<ElementType>(attribute.scalar<std::int64_t>(fbs::attribute::kInt));
      }
    }
    const Words inputs = node.strings(fbs::node::kInputs);
    const Words outputs = node.strings(fbs::node::kOutputs);
    precision.add_node(node.string(fbs::node::kOpType),
                       std::vector<std::string_view>(inputs.begin(), inputs.end()),
                       std::vector<std::string_view>(outputs.begin(), outputs.end()), target);
  }
  for (const std::string& name : graph.strings(fbs::graph::kOutputs)) precision.add_output(name);
}

void read_graph(std::string_view file, const Table& table, ModelInfo& info) {
  std::map<std::string_view, Table> described;
  for (const Table& value : table.tables(fbs::graph::kNodeArgs)) {
    described.emplace(value.string(fbs::named::kName), value);
  }
  info.inputs = read_values(table.strings(fbs::graph::kInputs), described);
  info.outputs = read_values(table.strings(fbs::graph::kOutputs), described);
  info.node_count = table.tables(fbs::graph::kNodes).size();

  std::set<std::string> weights;
  for (const Table& dense : table.tables(fbs::graph::kInitializers)) {
    weights.emplace(dense.string(fbs::named::kName));
  }
  PrecisionFinder precision;
  note_weights(file, table, 0, info, precision);
  for (const Table& sparse : table.tables(fbs::graph::kSparseInitializers)) {
    weights.emplace(required(sparse.table(fbs::pair::kFirst)).string(fbs::named::kName));
  }
  drop_weights_from_inputs(weights, info);
  info.precision = precision.lowest(info.inputs);
}

}  // namespace

Shape ort_tensor_shape(const Table& tensor) {
  Shape shape = tensor.scalars<std::int64_t>(fbs::tensor::kDims);
  if (shape.size() > kMaxRank) throw Malformed("a tensor has too many axes");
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
  for (const Table& opset : table.tables(fbs::model::kOpsets)) {
    add_opset(opset.string(fbs::pair::kFirst), opset.scalar<std::int64_t>(fbs::pair::kSecond),
              info);
  }
  for (const Table& entry : table.tables(fbs::model::kMetadata)) {
    info.metadata.emplace(entry.string(fbs::pair::kFirst), entry.string(fbs::pair::kSecond));
  }
  read_graph(bytes, required(table.table(fbs::model::kGraph)), info);
  return {std::move(info), {}};
}

}  // namespace ort_runner
