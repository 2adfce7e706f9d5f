#include "model/editing/stored_model.hpp"

#include <algorithm>
#include <set>

#include "core/bytes.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "model/editing/output_types.hpp"
#include "model/nested_graph.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using protobuf::bytes_of;

constexpr std::size_t kDataPiece = std::size_t{1} << 20;

void add_names_read_inside(std::string_view node, int depth, std::set<std::string>& names) {
  if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
  for (protobuf::Reader reader(node); const auto field = reader.next();) {
    if (depth > 0 && field->number() == onnx::node::kInput) names.emplace(field->bytes());
    if (field->number() != onnx::node::kAttribute) continue;
    protobuf::Reader graph(bytes_of(field->bytes(), onnx::attribute::kGraph));
    while (const auto part = graph.next()) {
      if (part->number() == onnx::graph::kNode)
        add_names_read_inside(part->bytes(), depth + 1, names);
    }
  }
}

StoredNode stored_node(std::string_view message) {
  StoredNode node{.op = operator_name(bytes_of(message, onnx::node::kDomain),
                                      bytes_of(message, onnx::node::kOpType)),
                  .name = std::string(bytes_of(message, onnx::node::kName)),
                  .message = message};
  for (protobuf::Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::node::kInput) node.inputs.emplace_back(field->bytes());
    if (field->number() == onnx::node::kOutput) node.outputs.emplace_back(field->bytes());
  }
  std::set<std::string> inside;
  add_names_read_inside(message, 0, inside);
  node.captured.assign(inside.begin(), inside.end());
  return node;
}

}  // namespace

Words StoredNode::reads() const {
  Words names = inputs;
  names.insert(names.end(), captured.begin(), captured.end());
  std::erase(names, "");
  return names;
}

std::string_view StoredNode::attribute(std::string_view wanted) const {
  for (protobuf::Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::node::kAttribute &&
        bytes_of(field->bytes(), onnx::attribute::kName) == wanted) {
      return field->bytes();
    }
  }
  return {};
}

std::optional<std::int64_t> StoredNode::integer(std::string_view attribute_name) const {
  return protobuf::integer_of(attribute(attribute_name), onnx::attribute::kInt);
}

std::vector<std::size_t> dependency_order(std::span<const StoredNode> nodes) {
  std::unordered_map<std::string_view, std::size_t> makers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string& output : nodes[i].outputs) makers.emplace(output, i);
  }
  std::vector<std::size_t> waits(nodes.size());
  std::vector<std::vector<std::size_t>> readers(nodes.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string& input : nodes[i].reads()) {
      const auto maker = makers.find(input);
      if (maker == makers.end()) continue;
      readers[maker->second].push_back(i);
      ++waits[i];
    }
    if (waits[i] == 0) ready.insert(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::size_t reader : readers[order.back()]) {
      if (--waits[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() != nodes.size()) throw Malformed("the graph has a cycle");
  return order;
}

StoredModel::StoredModel(const std::string& path)
    : folder_(std::filesystem::path(path).parent_path()), file_(path, "model") {
  for (protobuf::Reader reader(file_.bytes()); const auto field = reader.next();) {
    switch (field->number()) {
      case onnx::model::kIrVersion: ir_version = field->integer(); break;
      case onnx::model::kFunction: functions.push_back(field->bytes()); break;
      case onnx::model::kGraph: read_main_graph(field->bytes()); break;
      case onnx::model::kOpsetImport: {
        const std::string domain(bytes_of(field->bytes(), onnx::opset::kDomain));
        opsets[domain == "ai.onnx" ? "" : domain] =
            protobuf::integer_of(field->bytes(), onnx::opset::kVersion).value_or(1);
        break;
      }
      default: break;
    }
  }
  connect();
  file_.release_pages();
}

void StoredModel::read_main_graph(std::string_view graph) {
  const auto add_constant = [&](const std::string& name, std::string_view tensor) {
    constants[name] = tensor;
    types_[name] = parse_tensor_header(tensor).type;
    // The kernel maps the neighbours of each page that is read.
    if (tensor.size() > kDataPiece) file_.release_pages();
  };
  for (protobuf::Reader reader(graph); const auto field = reader.next();) {
    switch (field->number()) {
      case onnx::graph::kNode: {
        StoredNode node = stored_node(field->bytes());
        if (node.outputs.empty()) break;
        const std::string_view value = bytes_of(node.attribute("value"), onnx::attribute::kTensor);
        if (node.op == "Constant" && !value.empty()) {
          add_constant(node.outputs.front(), value);
        } else {
          nodes.push_back(std::move(node));
        }
        break;
      }
      case onnx::graph::kInitializer:
        add_constant(std::string(bytes_of(field->bytes(), onnx::tensor::kName)), field->bytes());
        break;
      case onnx::graph::kInput: inputs.push_back(read_port(field->bytes())); break;
      case onnx::graph::kOutput: outputs.push_back(read_port(field->bytes())); break;
      case onnx::graph::kValueInfo: read_port(field->bytes()); break;
      case onnx::graph::kSparseInitializer: throw Malformed("it has sparse weights");
      default: break;
    }
  }
}

StoredModel::Port StoredModel::read_port(std::string_view value_info) {
  Port port{std::string(bytes_of(value_info, onnx::value_info::kName)), value_info};
  const std::string_view type = bytes_of(value_info, onnx::value_info::kType);
  const auto element =
      protobuf::integer_of(bytes_of(type, onnx::type::kTensor), onnx::tensor_type::kElementType);
  if (!type.empty()) types_.emplace(port.name, static_cast<ElementType>(element.value_or(0)));
  return port;
}

void StoredModel::connect() {
  std::erase_if(inputs, [&](const Port& input) { return constants.contains(input.name); });
  for (const Port& input : inputs) varying_.insert(input.name);
  std::vector<StoredNode> ordered;
  for (const std::size_t i : dependency_order(nodes)) ordered.push_back(std::move(nodes[i]));
  nodes = std::move(ordered);
  for (StoredNode& node : nodes) {
    std::erase_if(node.captured, [&](const std::string& name) {
      return !makers_.contains(name) && !constants.contains(name) && !varies(name);
    });
    bool has_varying_input = false;
    for (const std::string& input : node.reads()) {
      auto& readers = readers_[input];
      if (readers.empty() || readers.back() != &node) readers.push_back(&node);
      has_varying_input |= varies(input);
    }
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const std::string& output = node.outputs[i];
      if (output.empty()) continue;
      makers_[output] = &node;
      if (has_varying_input) varying_.insert(output);
      types_.emplace(output, output_type(*this, node, i));
    }
  }
}

const StoredNode* StoredModel::maker_of(const std::string& tensor) const {
  const auto found = makers_.find(tensor);
  return found == makers_.end() ? nullptr : found->second;
}

std::span<const StoredNode* const> StoredModel::readers_of(const std::string& tensor) const {
  const auto found = readers_.find(tensor);
  if (found == readers_.end()) return {};
  return found->second;
}

bool StoredModel::varies(const StoredNode& node) const {
  return std::ranges::any_of(node.outputs, [&](const std::string& name) { return varies(name); });
}

bool StoredModel::is_output(const std::string& tensor) const {
  return std::ranges::find(outputs, tensor, &Port::name) != outputs.end();
}

ElementType StoredModel::type_of(const std::string& tensor) const {
  const auto found = types_.find(tensor);
  return found == types_.end() ? ElementType::kUndefined : found->second;
}

void StoredModel::read_data(std::string_view tensor,
                            const std::function<void(std::string_view)>& use) const {
  const TensorHeader header = parse_tensor_header(tensor);
  const std::uint64_t size = byte_size(header.type, header.shape).value_or(0);
  const MappedFile* file = &file_;
  std::string_view data = header.data;
  std::optional<Tensor> decoded;
  if (header.is_external) {
    KeyValues entries;
    for (const std::string_view entry : header.external_data) {
      entries.emplace(bytes_of(entry, onnx::entry::kKey), bytes_of(entry, onnx::entry::kValue));
    }
    auto& mapped = external_[entries["location"]];
    if (!mapped)
      mapped = std::make_unique<MappedFile>((folder_ / entries["location"]).string(),
                                            "external data file");
    file = mapped.get();
    data = slice(file->bytes(), leading_number(entries["offset"]).value_or(0), size);
  } else if (data.size() != size) {
    const std::span<const char> bytes = decoded.emplace(parse_tensor(tensor)).bytes();
    data = {bytes.data(), bytes.size()};
  }
  for (std::size_t at = 0; at < data.size(); at += kDataPiece) {
    use(data.substr(at, kDataPiece));
    if (data.size() > kDataPiece / 16) file->release_pages();
  }
}

}  // namespace ort_runner
