#include <algorithm>

#include "formats/flatbuffer.hpp"
#include "model/ort_fields.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using flatbuffer::Table;

// The tables are scattered, so progress is counted in the pages that the kernel maps for them.
constexpr std::size_t kMappedAroundWeight = std::size_t{128} * 1024;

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

// `data` is the tensor's raw data, which is read only if the tensor is small.
Literal read_ort_tensor(const Table& table, std::string_view data) {
  const Shape shape = table.scalars<std::int64_t>(fbs::tensor::kDims);
  if (shape.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  const auto type = static_cast<ElementType>(table.scalar<std::int32_t>(fbs::tensor::kType));
  if (!is_worth_keeping(type, shape)) return {shape, type};
  Tensor value(type, shape);
  auto strings = table.strings(fbs::tensor::kStrings);
  if (data.size() != value.bytes().size() || strings.size() != value.strings().size())
    return {shape, type};
  data.copy(value.bytes().data(), data.size());
  std::ranges::move(strings, value.strings().begin());
  return literal_of(value);
}

Literal read_attribute_value(const Table& table) {
  if (const auto held = table.table(fbs::attribute::kTensor))
    return read_ort_tensor(*held, held->string(fbs::tensor::kRawData));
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

class OrtParser {
 public:
  OrtParser(std::string_view bytes, const BytesPassed& passed) : bytes_(bytes), passed_(passed) {}

  ParsedModel parse() && {
    flatbuffer::Buffer buffer(bytes_);
    const Table model = required(buffer.root().table(fbs::session::kModel));
    read_header(model);
    const Table main = required(model.table(fbs::model::kGraph));
    model_.main = read_graph(main, 0);
    std::map<std::string_view, Table> described;
    for (const Table& value : main.tables(fbs::graph::kNodeArgs)) {
      described.emplace(value.string(fbs::named::kName), value);
    }
    model_.info.inputs = read_values(model_.main.inputs, described);
    model_.info.outputs = read_values(model_.main.outputs, described);
    return std::move(model_);
  }

 private:
  void read_header(const Table& model) {
    ModelInfo& info = model_.info;
    info.format = ModelFormat::kOrt;
    info.ir_version = model.scalar<std::int64_t>(fbs::model::kIrVersion);
    info.model_version = model.scalar<std::int64_t>(fbs::model::kModelVersion);
    info.producer_name = model.string(fbs::model::kProducerName);
    info.producer_version = model.string(fbs::model::kProducerVersion);
    info.domain = model.string(fbs::model::kDomain);
    info.description = model.string(fbs::model::kDocString);
    for (const Table& opset : model.tables(fbs::model::kOpsets)) {
      model_.add_opset(opset.string(fbs::pair::kFirst),
                       opset.scalar<std::int64_t>(fbs::pair::kSecond));
    }
    for (const Table& entry : model.tables(fbs::model::kMetadata)) {
      info.metadata.emplace(entry.string(fbs::pair::kFirst), entry.string(fbs::pair::kSecond));
    }
  }

  // The format has turned Constant nodes into initializers.
  NestedGraph read_graph(const Table& table, int depth) {
    if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
    NestedGraph graph{table.strings(fbs::graph::kInputs), table.strings(fbs::graph::kOutputs)};
    for (const Table& dense : table.tables(fbs::graph::kInitializers)) {
      graph.constants.push_back(read_weight(dense));
    }
    for (const Table& sparse : table.tables(fbs::graph::kSparseInitializers)) {
      const Table values = required(sparse.table(fbs::pair::kFirst));
      graph.sparse_constants.push_back({std::string(values.string(fbs::tensor::kName))});
    }
    for (const Table& node : table.tables(fbs::graph::kNodes)) {
      graph.nodes.push_back(read_node(node, depth));
    }
    return graph;
  }

  NestedConstant read_weight(const Table& tensor) {
    const std::string_view data = tensor.string(fbs::tensor::kRawData);
    NestedConstant weight{std::string(tensor.string(fbs::tensor::kName)),
                          read_ort_tensor(tensor, data)};
    model_.add_weight(weight.name, weight.value, bytes_, data);
    if (passed_) passed_(mapped_ += kMappedAroundWeight);
    return weight;
  }

  NestedNode read_node(const Table& table, int depth) {
    NestedNode node{
        .op = operator_name(table.string(fbs::node::kDomain), table.string(fbs::node::kOpType)),
        .name = std::string(table.string(fbs::node::kName)),
        .inputs = table.strings(fbs::node::kInputs),
        .outputs = table.strings(fbs::node::kOutputs)};
    for (const Table& entry : table.tables(fbs::node::kAttributes)) {
      node.attributes.push_back(
          {std::string(entry.string(fbs::attribute::kName)), "", read_attribute_value(entry)});
      if (const auto inner = entry.table(fbs::attribute::kGraph)) {
        node.attributes.back().graphs.push_back(read_graph(*inner, depth + 1));
      }
    }
    return node;
  }

  std::string_view bytes_;
  const BytesPassed& passed_;
  ParsedModel model_;
  std::size_t mapped_ = 0;
};

}  // namespace

ParsedModel parse_ort(std::string_view bytes, const BytesPassed& passed) {
  return OrtParser(bytes, passed).parse();
}

}  // namespace ort_runner
