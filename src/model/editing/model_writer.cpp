#include "model/editing/model_writer.hpp"

#include <set>

#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "model/onnx_types.hpp"

namespace ort_runner {
namespace {

using protobuf::bytes_field;
using protobuf::bytes_of;
using protobuf::integer_field;
using protobuf::with_changed;

constexpr std::int64_t kIntAttributeType = 2;
constexpr std::int64_t kGraphAttributeType = 5;
constexpr std::int64_t kFirstIrWithPlainWeights = 4;

// All of them, where a Literal keeps only the first.
Shape integers_in(std::string_view attribute) {
  Shape list;
  for (protobuf::Reader reader(attribute); const auto field = reader.next();) {
    if (field->number() == onnx::attribute::kInts) field->append_integers(list);
  }
  return list;
}

std::string port_without_shape(std::string_view name, ElementType type) {
  const std::string element =
      integer_field(onnx::tensor_type::kElementType, static_cast<std::int64_t>(type));
  return bytes_field(onnx::value_info::kName, name) +
         bytes_field(onnx::value_info::kType, bytes_field(onnx::type::kTensor, element));
}

}  // namespace

ModelWriter::ModelWriter(WeightFile& weights, std::vector<const StoredModel*> sources)
    : weights_(weights), sources_(std::move(sources)) {
  for (const StoredModel* source : sources_) {
    for (const auto& [domain, version] : source->opsets)
      opsets_[domain] = std::max(opsets_[domain], version);
  }
}

// Its subgraphs read from the main graph by the new names, and keep their weights with the rest.
std::string ModelWriter::with_own_subgraphs(const StoredModel& model, std::string_view attribute,
                                            const KeyValues& renamed) {
  const auto place = [&](std::string_view tensor) {
    return weights_.place(model, tensor) +
           bytes_field(onnx::tensor::kName, bytes_of(tensor, onnx::tensor::kName));
  };
  const auto rewrite_node = [&](std::string_view node) {
    const std::string inner = with_changed(node, onnx::node::kAttribute, [&](std::string_view one) {
      return with_own_subgraphs(model, one, renamed);
    });
    return with_changed(inner, onnx::node::kInput, [&](std::string_view name) {
      const auto found = renamed.find(std::string(name));
      return found == renamed.end() ? std::string(name) : found->second;
    });
  };
  if (!bytes_of(attribute, onnx::attribute::kTensor).empty()) {
    return with_changed(attribute, onnx::attribute::kTensor, place);
  }
  return with_changed(attribute, onnx::attribute::kGraph, [&](std::string_view graph) {
    std::string rewritten;
    protobuf::for_each_field(graph, [&](const protobuf::Field& field, std::string_view whole) {
      rewritten += field.number() == onnx::graph::kNode
                       ? with_changed(whole, onnx::graph::kNode, rewrite_node)
                       : with_changed(whole, onnx::graph::kInitializer, place);
    });
    return rewritten;
  });
}

// A quantiser may raise the opset, and later ones take some lists as inputs.
std::string_view ModelWriter::attribute_that_became_input(const StoredModel& model,
                                                          const StoredNode& node) const {
  const auto passes = [&](std::int64_t version) {
    const auto own = model.opsets.find("");
    return own != model.opsets.end() && own->second < version && opsets_.at("") >= version;
  };
  if (node.op == "Split") return passes(13) ? "split" : "";
  if (is_one_of(node.op, "Squeeze Unsqueeze ReduceSum")) return passes(13) ? "axes" : "";
  return node.op.starts_with("Reduce") && passes(18) ? "axes" : "";
}

void ModelWriter::copy_node(const StoredModel& model, const StoredNode& node, const Rename& input,
                            const Rename& output) {
  StoredNode wiring{NestedNode{.name = node.name}};
  KeyValues renamed;
  for (const std::string& name : node.inputs)
    wiring.inputs.push_back(name.empty() ? "" : input(name));
  for (const std::string& name : node.outputs)
    wiring.outputs.push_back(name.empty() ? "" : output(name));
  for (const std::string& name : node.captured)
    wiring.captured.push_back(renamed[name] = input(name));
  const std::string_view moved = attribute_that_became_input(model, node);
  std::string rest;
  Shape list;
  for (protobuf::Reader reader(node.message); const auto field = reader.next();) {
    const std::uint64_t number = field->number();
    if (number == onnx::node::kOpType || number == onnx::node::kDomain ||
        number == onnx::node::kOverload) {
      rest += bytes_field(number, field->bytes());
    }
    if (number != onnx::node::kAttribute) continue;
    if (bytes_of(field->bytes(), onnx::attribute::kName) == moved) {
      list = integers_in(field->bytes());
    } else {
      rest += bytes_field(number, with_own_subgraphs(model, field->bytes(), renamed));
    }
  }
  if (!list.empty()) wiring.inputs.push_back(add_integers("$list/" + wiring.outputs.front(), list));
  if (node.op == "Split" && wiring.inputs.size() == 1 && opsets_[""] >= 18 &&
      !node.integer("num_outputs")) {
    rest += integer_attribute("num_outputs", std::ssize(node.outputs));
  }
  add(std::move(wiring), std::move(rest));
}

void ModelWriter::copy_constant(const StoredModel& model, const std::string& name,
                                const std::string& as) {
  constants_[as] = weights_.place(model, model.constants.at(name));
}

std::string ModelWriter::add_node(std::string_view op, Words inputs, std::string output,
                                  std::string_view attributes) {
  add({NestedNode{.inputs = std::move(inputs), .outputs = {output}}},
      bytes_field(onnx::node::kOpType, op).append(attributes));
  return output;
}

std::string ModelWriter::add_integers(std::string name, const Shape& values) {
  const std::string_view data(reinterpret_cast<const char*>(values.data()),
                              values.size() * sizeof(std::int64_t));
  graph_ += bytes_field(
      onnx::graph::kInitializer,
      integer_field(onnx::tensor::kDims, std::ssize(values)) +
          integer_field(onnx::tensor::kDataType, static_cast<std::int64_t>(ElementType::kInt64)) +
          bytes_field(onnx::tensor::kName, name) + bytes_field(onnx::tensor::kRawData, data));
  return name;
}

std::string ModelWriter::integer_attribute(std::string_view name, std::int64_t value) {
  return bytes_field(onnx::node::kAttribute,
                     bytes_field(onnx::attribute::kName, name) +
                         integer_field(onnx::attribute::kInt, value) +
                         integer_field(onnx::attribute::kType, kIntAttributeType));
}

std::string ModelWriter::cast_to(ElementType type) {
  return integer_attribute("to", static_cast<std::int64_t>(type));
}

void ModelWriter::add(StoredNode wiring, std::string rest) {
  for (const std::string& name : wiring.inputs) rest += bytes_field(onnx::node::kInput, name);
  for (const std::string& name : wiring.outputs) rest += bytes_field(onnx::node::kOutput, name);
  std::string name = wiring.name;
  while (name.empty() || !node_names_.insert(name).second)
    name += fmt::format("_spliced{}", nodes_.size());
  nodes_.push_back(rest + bytes_field(onnx::node::kName, name));
  wiring_.push_back(std::move(wiring));
}

void ModelWriter::add_input(const StoredModel::Port& port) {
  graph_ += bytes_field(onnx::graph::kInput, port.message);
}

void ModelWriter::add_output(const StoredModel::Port& port) { outputs_.emplace_back(port.message); }

void ModelWriter::add_output(std::string_view name, ElementType type) {
  outputs_.push_back(port_without_shape(name, type));
}

// Without the outputs' shapes, which need not be those of both branches.
std::string ModelWriter::as_branch(std::string_view name) const {
  std::string graph = graph_without_outputs();
  for (const std::string& output : outputs_) {
    const auto [made, type] = parse_value_info(output);
    graph += bytes_field(onnx::graph::kOutput, type.kind == ValueKind::kTensor
                                                   ? port_without_shape(made, type.element)
                                                   : output);
  }
  return bytes_field(onnx::node::kAttribute,
                     bytes_field(onnx::attribute::kName, name) +
                         bytes_field(onnx::attribute::kGraph, graph) +
                         integer_field(onnx::attribute::kType, kGraphAttributeType));
}

void ModelWriter::add_fork(const std::string& condition, ModelWriter if_false,
                           ModelWriter if_true) {
  // A weight that both branches read is stored and loaded once.
  std::erase_if(if_false.constants_, [&](const auto& constant) {
    const auto twin = if_true.constants_.find(constant.first);
    if (twin == if_true.constants_.end() || twin->second != constant.second) return false;
    constants_.insert(if_true.constants_.extract(twin));
    return true;
  });
  StoredNode fork{NestedNode{.inputs = {condition}}};
  outputs_ = if_false.outputs_;
  for (const std::string& output : outputs_)
    fork.outputs.emplace_back(bytes_of(output, onnx::value_info::kName));
  add(std::move(fork), bytes_field(onnx::node::kOpType, "If") + if_false.as_branch("else_branch") +
                           if_true.as_branch("then_branch"));
}

std::string ModelWriter::graph_without_outputs() const {
  std::string graph = bytes_field(onnx::graph::kName, "spliced");
  for (const std::size_t i : dependency_order(wiring_))
    graph += bytes_field(onnx::graph::kNode, nodes_[i]);
  for (const auto& [name, tensor] : constants_)
    graph +=
        bytes_field(onnx::graph::kInitializer, tensor + bytes_field(onnx::tensor::kName, name));
  return graph + graph_;
}

std::string ModelWriter::bytes() const {
  std::string graph = graph_without_outputs();
  for (const std::string& output : outputs_) graph += bytes_field(onnx::graph::kOutput, output);
  std::string model = bytes_field(onnx::model::kGraph, graph);
  std::int64_t ir_version = kFirstIrWithPlainWeights;
  std::set<std::array<std::string_view, 3>> functions;
  for (const StoredModel* source : sources_) {
    ir_version = std::max(ir_version, source->ir_version);
    for (const std::string_view function : source->functions) {
      const auto part = [&](std::uint64_t number) { return bytes_of(function, number); };
      using namespace onnx::function;
      if (functions.insert({part(kDomain), part(kName), part(kOverload)}).second)
        model += bytes_field(onnx::model::kFunction, function);
    }
  }
  for (const auto& [domain, version] : opsets_) {
    model +=
        bytes_field(onnx::model::kOpsetImport, bytes_field(onnx::opset::kDomain, domain) +
                                                   integer_field(onnx::opset::kVersion, version));
  }
  return integer_field(onnx::model::kIrVersion, ir_version) + model;
}

}  // namespace ort_runner
