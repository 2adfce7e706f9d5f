#include "model/editing/stored_model.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/bytes.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "model/editing/output_types.hpp"
#include "model/onnx_types.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kDataPiece = std::size_t{1} << 20;

// What its subgraphs read without making it.
std::set<std::string> names_captured_by(const NestedNode& node) {
  std::set<std::string> captured;
  for (const NestedAttribute& attribute : node.attributes) {
    for (const NestedGraph& graph : attribute.graphs) {
      std::set<std::string> names;
      for (const NestedNode& inner : graph.nodes) {
        names.insert(inner.inputs.begin(), inner.inputs.end());
        names.merge(names_captured_by(inner));
      }
      for (const NestedNode& inner : graph.nodes) {
        for (const std::string& made : inner.outputs) names.erase(made);
      }
      captured.merge(names);
    }
  }
  return captured;
}

bool is_fork(const NestedNode& node, std::size_t nodes_around) {
  std::size_t inside = 0;
  for (const NestedAttribute& attribute : node.attributes) {
    for (const NestedGraph& graph : attribute.graphs) inside += graph.nodes.size();
  }
  return node.op == "If" && inside > nodes_around;
}

}  // namespace

Words StoredNode::reads() const {
  Words names = inputs;
  names.insert(names.end(), captured.begin(), captured.end());
  std::erase(names, "");
  return names;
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

StoredModel::StoredModel(const std::string& path, std::string_view branch)
    : folder_(std::filesystem::path(path).parent_path()), file_(path, "model") {
  ParsedModel parsed = parse_onnx(file_.bytes(), release_pages_behind(file_));
  if (!parsed.main.sparse_constants.empty()) throw Malformed("it has sparse weights");
  ir_version = parsed.info.ir_version;
  for (const auto& [domain, version] : parsed.info.opsets)
    opsets[domain == "ai.onnx" ? "" : domain] = version;
  functions = std::move(parsed.messages.functions);
  for (NestedNode& node : std::exchange(parsed.main.nodes, {})) add_node(std::move(node));
  if (const StoredNode* found = branch.empty() ? nullptr : fork()) {
    const auto place = nodes.begin() + (found - nodes.data());
    const StoredNode taken = std::move(*place);
    nodes.erase(place);
    add_branch(taken, branch);
  }
  for (const auto& [name, value, tensor] : parsed.main.constants)
    add_constant(name, value.type, tensor);
  for (const std::string_view input : parsed.messages.inputs) inputs.push_back(read_port(input));
  for (const std::string_view made : parsed.messages.outputs) outputs.push_back(read_port(made));
  for (const std::string_view inner : parsed.messages.inner_values) read_port(inner);
  connect();
  file_.release_pages();
}

void StoredModel::add_constant(const std::string& name, ElementType type, std::string_view tensor) {
  constants[name] = tensor;
  types_[name] = type;
}

void StoredModel::add_node(NestedNode node) {
  if (node.outputs.empty()) return;
  const NestedAttribute* held = node.attribute("value");
  if (node.op == "Constant" && held != nullptr && !held->tensor.empty())
    return add_constant(node.outputs.front(), held->value.type, held->tensor);
  const std::set<std::string> inside = names_captured_by(node);
  nodes.push_back({std::move(node), Words(inside.begin(), inside.end())});
}

const StoredNode* StoredModel::fork() const {
  const auto is_one = [&](const StoredNode& node) { return is_fork(node, nodes.size()); };
  return std::ranges::count_if(nodes, is_one) == 1 ? &*std::ranges::find_if(nodes, is_one)
                                                   : nullptr;
}

void StoredModel::add_branch(const NestedNode& fork, std::string_view branch) {
  static const std::string kIdentity = protobuf::bytes_field(onnx::node::kOpType, "Identity");
  const NestedAttribute* held = fork.attribute(branch);
  if (held == nullptr || held->graphs.empty() ||
      held->graphs.front().outputs.size() != fork.outputs.size())
    throw Malformed("an If lacks a branch that makes its outputs");
  const NestedGraph& graph = held->graphs.front();
  for (const NestedNode& node : graph.nodes) add_node(node);
  for (const auto& [name, value, tensor] : graph.constants) add_constant(name, value.type, tensor);
  for (std::size_t i = 0; i < fork.outputs.size(); ++i) {
    if (graph.outputs[i] == fork.outputs[i]) continue;
    add_node({.op = "Identity",
              .inputs = {graph.outputs[i]},
              .outputs = {fork.outputs[i]},
              .message = kIdentity});
  }
}

StoredModel::Port StoredModel::read_port(std::string_view value_info) {
  const auto [name, type] = parse_value_info(value_info);
  if (type.kind != ValueKind::kUnknown)
    types_.emplace(name, type.kind == ValueKind::kTensor ? type.element : ElementType::kUndefined);
  return {name, value_info};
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
    const auto [location, offset] = external_place(header);
    auto& mapped = external_[location];
    if (!mapped)
      mapped = std::make_unique<MappedFile>((folder_ / location).string(), "external data file");
    file = mapped.get();
    data = slice(file->bytes(), offset, size);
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
