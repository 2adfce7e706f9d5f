#include <algorithm>

#include "model/flatbuffer.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;
using flatbuffer::Vector;

// Slots of the tables in ONNX Runtime's ort.fbs.
// clang-format off
namespace session { enum : std::uint8_t { kModel = 1 }; }
namespace model { enum : std::uint8_t { kIrVersion = 0, kOpsets = 1, kProducerName = 2,
  kProducerVersion = 3, kDomain = 4, kModelVersion = 5, kDocString = 6, kGraph = 7,
  kMetadata = 9 }; }
namespace graph { enum : std::uint8_t { kInitializers = 0, kNodeArgs = 1, kNodes = 2, kInputs = 5,
  kOutputs = 6, kSparseInitializers = 7 }; }
namespace pair { enum : std::uint8_t { kFirst = 0, kSecond = 1 }; }
namespace named { enum : std::uint8_t { kName = 0, kType = 2, kDataType = 3, kOpType = 5 }; }
namespace type_info { enum : std::uint8_t { kWhich = 1, kValue = 2 }; }
namespace which_type { enum : std::uint8_t { kTensor = 1, kSequence = 2, kMap = 3 }; }
namespace dimension { enum : std::uint8_t { kWhich = 0, kSize = 1, kName = 2 }; }
namespace which_dimension { enum : std::uint8_t { kSize = 1 }; }
// clang-format on

Table required(const std::optional<Table>& table) {
  if (!table) throw Malformed("a required part is missing");
  return *table;
}

std::vector<Axis> read_axes(const Table& shape) {
  const Vector dims = shape.vector(pair::kFirst);
  if (dims.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  std::vector<Axis> axes(dims.size());
  for (std::uint32_t i = 0; i < dims.size(); ++i) {
    const auto value = dims.table(i).table(pair::kFirst);
    if (!value) continue;
    if (value->scalar<std::int8_t>(dimension::kWhich) == which_dimension::kSize) {
      axes[i].size = std::max(value->scalar<std::int64_t>(dimension::kSize), kOpenSize);
    } else {
      axes[i].name = value->string(dimension::kName);
    }
  }
  return axes;
}

ValueType read_type(const std::optional<Table>& info, int depth) {
  if (depth > kMaxNesting) throw Malformed("types are nested too deeply");
  const auto value = info ? info->table(type_info::kValue) : std::nullopt;
  if (!info || !value) return {};
  const auto element = [&] {
    return static_cast<ElementType>(value->scalar<std::int32_t>(pair::kFirst));
  };
  ValueType type;
  switch (info->scalar<std::uint8_t>(type_info::kWhich)) {
    case which_type::kTensor:
      type = {ValueKind::kTensor, element()};
      if (const auto shape = value->table(pair::kSecond)) type.axes = read_axes(*shape);
      break;
    case which_type::kSequence:
      type = {ValueKind::kSequence};
      type.contained.push_back(read_type(value->table(pair::kFirst), depth + 1));
      break;
    case which_type::kMap:
      type = {ValueKind::kMap, element()};
      type.contained.push_back(read_type(value->table(pair::kSecond), depth + 1));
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
    values.push_back({std::string(found->first), read_type(found->second.table(named::kType), 0)});
  }
  return values;
}

void read_graph(const Table& table, ModelInfo& info) {
  std::map<std::string_view, Table> described;
  const Vector node_args = table.vector(graph::kNodeArgs);
  for (std::uint32_t i = 0; i < node_args.size(); ++i) {
    const Table value = node_args.table(i);
    described.emplace(value.string(named::kName), value);
  }
  info.inputs = read_values(table.vector(graph::kInputs), described);
  info.outputs = read_values(table.vector(graph::kOutputs), described);
  const Vector nodes = table.vector(graph::kNodes);
  info.node_count = nodes.size();
  for (std::uint32_t i = 0; i < nodes.size(); ++i)
    note_operator(nodes.table(i).string(named::kOpType), info);

  std::set<std::string> weights;
  const Vector dense = table.vector(graph::kInitializers);
  for (std::uint32_t i = 0; i < dense.size(); ++i) {
    weights.emplace(dense.table(i).string(named::kName));
    note_float_type(static_cast<ElementType>(dense.table(i).scalar<std::int32_t>(named::kDataType)),
                    info);
  }
  const Vector sparse = table.vector(graph::kSparseInitializers);
  for (std::uint32_t i = 0; i < sparse.size(); ++i) {
    weights.emplace(required(sparse.table(i).table(pair::kFirst)).string(named::kName));
  }
  drop_weights_from_inputs(weights, info);
}

}  // namespace

ParsedModel parse_ort(std::string_view bytes) {
  flatbuffer::Buffer buffer(bytes);
  const Table table = required(buffer.root().table(session::kModel));
  ModelInfo info{.format = ModelFormat::kOrt,
                 .ir_version = table.scalar<std::int64_t>(model::kIrVersion),
                 .model_version = table.scalar<std::int64_t>(model::kModelVersion)};
  info.producer_name = table.string(model::kProducerName);
  info.producer_version = table.string(model::kProducerVersion);
  info.domain = table.string(model::kDomain);
  info.description = table.string(model::kDocString);
  const Vector opsets = table.vector(model::kOpsets);
  for (std::uint32_t i = 0; i < opsets.size(); ++i) {
    const Table opset = opsets.table(i);
    add_opset(opset.string(pair::kFirst), opset.scalar<std::int64_t>(pair::kSecond), info);
  }
  const Vector metadata = table.vector(model::kMetadata);
  for (std::uint32_t i = 0; i < metadata.size(); ++i) {
    const Table entry = metadata.table(i);
    info.metadata.emplace(entry.string(pair::kFirst), entry.string(pair::kSecond));
  }
  read_graph(required(table.table(model::kGraph)), info);
  return {std::move(info), {}};
}

}  // namespace ort_runner
