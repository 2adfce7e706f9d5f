#include <algorithm>
#include <limits>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "model/onnx_types.hpp"
#include "model/parsed_model.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

using protobuf::Reader;

// A tree ensemble keeps its weights in attributes. Only the features that it reads matter here.
bool holds_trees(std::string_view attribute) {
  return attribute != "nodes_featureids" &&
         (attribute.starts_with("nodes_") || attribute.starts_with("class_") ||
          attribute.starts_with("target_"));
}

void add_floats(std::string_view bytes, Literal& literal) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    literal.add(double{read_at<float>(bytes, at)});
  }
}

class OnnxParser {
 public:
  OnnxParser(std::string_view bytes, const BytesPassed& passed) : bytes_(bytes), passed_(passed) {}

  ParsedModel parse() && {
    bool has_graph = false;
    for (Reader reader(bytes_); const auto field = reader.next();) {
      has_graph = has_graph || field->number() == onnx::model::kGraph;
      read_model_field(*field);
    }
    if (!has_graph) throw Malformed("it has no graph");
    // The opsets follow the graph, so a file that was cut right after it is still valid protobuf.
    if (model_.info.opsets.empty()) throw Malformed("it names no opset");
    return std::move(model_);
  }

 private:
  void read_model_field(const protobuf::Field& field) {
    ModelInfo& info = model_.info;
    switch (field.number()) {
      case onnx::model::kIrVersion: info.ir_version = field.integer(); break;
      case onnx::model::kProducerName: info.producer_name = field.bytes(); break;
      case onnx::model::kProducerVersion: info.producer_version = field.bytes(); break;
      case onnx::model::kDomain: info.domain = field.bytes(); break;
      case onnx::model::kModelVersion: info.model_version = field.integer(); break;
      case onnx::model::kDocString: info.description = field.bytes(); break;
      case onnx::model::kGraph: read_graph(field.bytes(), 0, model_.main); break;
      case onnx::model::kOpsetImport:
        model_.add_opset(protobuf::bytes_of(field.bytes(), onnx::opset::kDomain),
                         protobuf::integer_of(field.bytes(), onnx::opset::kVersion).value_or(0));
        break;
      case onnx::model::kMetadata: info.metadata.emplace(parse_entry(field.bytes())); break;
      case onnx::model::kFunction: read_function(field.bytes()); break;
      default: break;
    }
  }

  void read_graph(std::string_view message, int depth, NestedGraph& graph) {
    if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::graph::kNode: graph.nodes.push_back(read_node(field->bytes(), depth)); break;
        case onnx::graph::kInitializer:
          graph.constants.push_back(read_tensor(field->bytes(), true));
          break;
        case onnx::graph::kSparseInitializer:
          graph.sparse_constants.push_back(read_sparse_tensor(field->bytes()));
          break;
        case onnx::graph::kInput:
          graph.inputs.push_back(
              read_port(field->bytes(), depth, model_.info.inputs, model_.messages.inputs));
          break;
        case onnx::graph::kOutput:
          graph.outputs.push_back(
              read_port(field->bytes(), depth, model_.info.outputs, model_.messages.outputs));
          break;
        case onnx::graph::kValueInfo:
          if (depth == 0) model_.messages.inner_values.push_back(field->bytes());
          break;
        case onnx::graph::kName:
          if (depth == 0) model_.info.graph_name = field->bytes();
          break;
        default: break;
      }
    }
  }

  // Returns its name. One of the main graph is also added to both lists.
  static std::string read_port(std::string_view message, int depth, std::vector<ValueInfo>& values,
                               std::vector<std::string_view>& messages) {
    if (depth > 0) return parse_value_info(message).name;
    if (values.size() == kMaxInputsOrOutputs) throw Malformed("it has too many inputs or outputs");
    messages.push_back(message);
    return values.emplace_back(parse_value_info(message)).name;
  }

  void read_function(std::string_view message) {
    NestedGraph function;
    std::string_view name;
    std::string_view domain;
    std::string overload;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::function::kName: name = field->bytes(); break;
        case onnx::function::kDomain: domain = field->bytes(); break;
        case onnx::function::kOverload: overload = field->bytes(); break;
        case onnx::function::kInput: function.inputs.emplace_back(field->bytes()); break;
        case onnx::function::kOutput: function.outputs.emplace_back(field->bytes()); break;
        case onnx::function::kNode: function.nodes.push_back(read_node(field->bytes(), 1)); break;
        case onnx::function::kAttribute:
          function.defaults.push_back(read_attribute(field->bytes(), 1, ""));
          break;
        default: break;
      }
    }
    model_.functions[{operator_name(domain, name), overload}] = std::move(function);
    model_.messages.functions.push_back(message);
  }

  NestedNode read_node(std::string_view message, int depth) {
    NestedNode node{.message = message};
    std::string_view op_type;
    std::string_view domain;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::node::kInput: node.inputs.emplace_back(field->bytes()); break;
        case onnx::node::kOutput: node.outputs.emplace_back(field->bytes()); break;
        case onnx::node::kName: node.name = field->bytes(); break;
        case onnx::node::kOpType: op_type = field->bytes(); break;
        case onnx::node::kDomain: domain = field->bytes(); break;
        case onnx::node::kOverload: node.overload = field->bytes(); break;
        case onnx::node::kAttribute: {
          const bool is_constant = op_type == "Constant" && !node.outputs.empty();
          const auto constant = is_constant ? std::string_view(node.outputs.back()) : "";
          node.attributes.push_back(read_attribute(field->bytes(), depth, constant));
          break;
        }
        default: break;
      }
    }
    node.op = operator_name(domain, op_type);
    if (op_type == "EPContext") note_compiled(node);
    report_passed(message);
    return node;
  }

  // Its context is either the attribute's own bytes, or a file that the attribute names.
  void note_compiled(const NestedNode& node) {
    model_.info.compiled_for = flag_name_of_provider(node.text("source"));
    const std::string_view file = node.text("ep_cache_context");
    if (node.integer("embed_mode") == 0 && !file.empty()) {
      model_.external_sizes.try_emplace(std::string(file), 0);
    }
  }

  // `constant` is the output of the Constant node that has this attribute, if one has.
  NestedAttribute read_attribute(std::string_view message, int depth, std::string_view constant) {
    NestedAttribute attribute;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::attribute::kName: attribute.name = field->bytes(); break;
        case onnx::attribute::kReference: attribute.reference = field->bytes(); break;
        case onnx::attribute::kFloat:
        case onnx::attribute::kInt:
        case onnx::attribute::kString:
          add_elements(*field, attribute.value);
          attribute.value.shape.clear();
          break;
        case onnx::attribute::kFloats:
        case onnx::attribute::kInts:
        case onnx::attribute::kStrings:
          if (holds_trees(attribute.name)) return attribute;
          add_elements(*field, attribute.value);
          break;
        case onnx::attribute::kTensor:
          attribute.tensor = field->bytes();
          attribute.value = read_tensor(attribute.tensor, !constant.empty(), constant).value;
          break;
        case onnx::attribute::kTensors: read_tensor(field->bytes(), false); break;
        case onnx::attribute::kSparseTensor:
        case onnx::attribute::kSparseTensors: read_sparse_tensor(field->bytes()); break;
        case onnx::attribute::kGraph:
        case onnx::attribute::kGraphs:
          read_graph(field->bytes(), depth + 1, attribute.graphs.emplace_back());
          break;
        default: break;
      }
    }
    return attribute;
  }

  void add_elements(const protobuf::Field& field, Literal& literal) {
    switch (field.number()) {
      case onnx::attribute::kFloat:
      case onnx::attribute::kFloats: return add_floats(field.fixed_bytes(), literal);
      case onnx::attribute::kString:
      case onnx::attribute::kStrings: return literal.add(field.bytes());
      default:
        integers_.clear();
        field.append_integers(integers_);
        for (const std::int64_t value : integers_) literal.add(value);
    }
  }

  NestedConstant read_sparse_tensor(std::string_view message) {
    NestedConstant values;
    for (Reader reader(message); const auto field = reader.next();) {
      if (field->number() == onnx::sparse_tensor::kValues)
        values = read_tensor(field->bytes(), true);
      if (field->number() == onnx::sparse_tensor::kIndices) read_tensor(field->bytes(), false);
    }
    return values;
  }

  NestedConstant read_tensor(std::string_view message, bool is_weight,
                             std::string_view known_as = "") {
    const TensorHeader header = parse_tensor_header(message);
    const bool is_kept = !header.is_external && is_worth_keeping(header.type, header.shape);
    NestedConstant tensor{
        known_as.empty() ? header.name : std::string(known_as),
        is_kept ? literal_of(parse_tensor(message)) : Literal{header.shape, header.type}, message};
    if (is_weight) model_.add_weight(tensor.name, tensor.value, bytes_, header.data);
    if (header.is_external) {
      const auto [location, offset] = external_place(header);
      const std::uint64_t length = byte_size(header.type, header.shape).value_or(0);
      if (offset > std::numeric_limits<std::uint64_t>::max() - length) {
        throw Malformed("an offset into external data is too large");
      }
      std::uint64_t& needed = model_.external_sizes[location];
      needed = std::max(needed, offset + length);
      if (is_weight && header.type == ElementType::kFloat32) {
        model_.info.weights.floats.push_back(
            {tensor.name, location, offset, length / sizeof(float)});
      }
    }
    report_passed(message);
    return tensor;
  }

  void report_passed(std::string_view part) const {
    if (passed_) passed_(static_cast<std::size_t>(part.data() - bytes_.data()) + part.size());
  }

  std::string_view bytes_;
  const BytesPassed& passed_;
  ParsedModel model_;
  std::vector<std::int64_t> integers_;  // a buffer: most lists are written one number at a time
};

}  // namespace

ParsedModel parse_onnx(std::string_view bytes, const BytesPassed& passed) {
  return OnnxParser(bytes, passed).parse();
}

}  // namespace ort_runner
