#include "core/bytes.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "model/nested_graph.hpp"
#include "model/onnx_types.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using protobuf::Reader;

// A tree ensemble keeps its weights in attributes. Only the features that it reads matter here.
bool holds_trees(std::string_view attribute) {
  return attribute != "nodes_featureids" &&
         (attribute.starts_with("nodes_") || attribute.starts_with("class_") ||
          attribute.starts_with("target_"));
}

// `values` is only a buffer: a list is most often written one number at a time.
void add_integers(const protobuf::Field& field, std::vector<std::int64_t>& values,
                  Literal& literal) {
  values.clear();
  field.append_integers(values);
  for (const std::int64_t value : values) literal.add(value);
}

void add_floats(std::string_view bytes, Literal& literal) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    literal.add(double{read_at<float>(bytes, at)});
  }
}

class GraphParser {
 public:
  GraphParser(std::string_view bytes, const std::function<void(std::size_t)>& passed)
      : bytes_(bytes), passed_(passed) {}

  Graph parse() && {
    NestedGraph main;
    for (Reader reader(bytes_); const auto field = reader.next();) {
      if (field->number() == onnx::model::kGraph) main = read_graph(field->bytes(), 0);
      if (field->number() == onnx::model::kFunction) read_function(field->bytes());
    }
    return flatten(main, functions_);
  }

 private:
  NestedGraph read_graph(std::string_view message, int depth) {
    if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
    NestedGraph graph;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::graph::kNode: graph.nodes.push_back(read_node(field->bytes(), depth)); break;
        case onnx::graph::kInitializer:
          graph.constants.push_back(read_tensor(field->bytes()));
          break;
        case onnx::graph::kInput:
          graph.inputs.push_back(parse_value_info(field->bytes()).name);
          break;
        case onnx::graph::kOutput: {
          const ValueInfo output = parse_value_info(field->bytes());
          graph.outputs.push_back(output.name);
          if (const auto shape = declared_shape(output.type)) {
            graph.output_shapes[output.name] = *shape;
          }
          break;
        }
        default: break;
      }
    }
    return graph;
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
          function.defaults.push_back(read_attribute(field->bytes(), 1));
          break;
        default: break;
      }
    }
    functions_[{operator_name(domain, name), overload}] = std::move(function);
  }

  NestedNode read_node(std::string_view message, int depth) {
    NestedNode node;
    std::string_view domain;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::node::kInput: node.inputs.emplace_back(field->bytes()); break;
        case onnx::node::kOutput: node.outputs.emplace_back(field->bytes()); break;
        case onnx::node::kName: node.name = field->bytes(); break;
        case onnx::node::kOpType: node.op = field->bytes(); break;
        case onnx::node::kDomain: domain = field->bytes(); break;
        case onnx::node::kOverload: node.overload = field->bytes(); break;
        case onnx::node::kAttribute:
          node.attributes.push_back(read_attribute(field->bytes(), depth));
          break;
        default: break;
      }
    }
    node.op = operator_name(domain, node.op);
    report_passed(bytes_, message, passed_);
    return node;
  }

  NestedAttribute read_attribute(std::string_view message, int depth) {
    NestedAttribute attribute;
    Literal& value = attribute.value;
    bool is_scalar = false;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::attribute::kName:
          attribute.name = field->bytes();
          if (holds_trees(attribute.name)) return attribute;
          break;
        case onnx::attribute::kReference: attribute.reference = field->bytes(); break;
        case onnx::attribute::kFloat: is_scalar = true; [[fallthrough]];
        case onnx::attribute::kFloats: add_floats(field->fixed_bytes(), value); break;
        case onnx::attribute::kInt: is_scalar = true; [[fallthrough]];
        case onnx::attribute::kInts: add_integers(*field, integers_, value); break;
        case onnx::attribute::kString: is_scalar = true; [[fallthrough]];
        case onnx::attribute::kStrings: value.add(field->bytes()); break;
        case onnx::attribute::kTensor: value = read_tensor(field->bytes()).second; break;
        case onnx::attribute::kGraph:
          attribute.graph.clear();
          attribute.graph.push_back(read_graph(field->bytes(), depth + 1));
          break;
        default: break;
      }
    }
    if (is_scalar) value.shape.clear();
    return attribute;
  }

  std::pair<std::string, Literal> read_tensor(std::string_view message) {
    TensorHeader header = parse_tensor_header(message);
    const bool is_kept = !header.is_external && is_worth_keeping(header.type, header.shape);
    Literal literal = is_kept ? literal_of(parse_tensor(message)) : Literal{header.shape};
    report_passed(bytes_, message, passed_);
    return {std::move(header.name), std::move(literal)};
  }

  std::string_view bytes_;
  const std::function<void(std::size_t)>& passed_;
  Functions functions_;
  std::vector<std::int64_t> integers_;
};

}  // namespace

Graph parse_onnx_graph(std::string_view bytes, const std::function<void(std::size_t)>& passed) {
  return GraphParser(bytes, passed).parse();
}

}  // namespace ort_runner
