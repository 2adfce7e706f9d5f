#include <algorithm>
#include <limits>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "model/onnx_types.hpp"
#include "model/parsed_model.hpp"
#include "model/precision_finder.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

using protobuf::Reader;

std::pair<std::string_view, std::string_view> parse_entry(std::string_view message) {
  std::pair<std::string_view, std::string_view> entry;
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::entry::kKey) entry.first = field->bytes();
    if (field->number() == onnx::entry::kValue) entry.second = field->bytes();
  }
  return entry;
}

void append_value(std::string_view message, std::vector<ValueInfo>& values) {
  if (values.size() == kMaxInputsOrOutputs) throw Malformed("it has too many inputs or outputs");
  values.push_back(parse_value_info(message));
}

std::string_view name_of_value(std::string_view message) {
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::value_info::kName) return field->bytes();
  }
  return "";
}

class OnnxParser {
 public:
  OnnxParser(std::string_view bytes, const std::function<void(std::size_t)>& passed)
      : bytes_(bytes), passed_(passed) {}

  ParsedModel parse() && {
    bool has_graph = false;
    for (Reader reader(bytes_); const auto field = reader.next();) {
      has_graph = has_graph || field->number() == onnx::model::kGraph;
      read_model_field(*field);
    }
    if (!has_graph) throw Malformed("it has no graph");
    // The opsets follow the graph, so a file that was cut right after it is still valid protobuf.
    if (model_.info.opsets.empty()) throw Malformed("it names no opset");
    drop_weights_from_inputs(weights_, model_.info);
    model_.info.precision = precision_.lowest(model_.info.inputs);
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
      case onnx::model::kGraph: read_graph(field.bytes(), 0); break;
      case onnx::model::kOpsetImport: read_opset(field.bytes()); break;
      case onnx::model::kMetadata: info.metadata.emplace(parse_entry(field.bytes())); break;
      case onnx::model::kFunction: read_function(field.bytes()); break;
      default: break;
    }
  }

  void read_opset(std::string_view message) {
    std::string_view domain;
    std::int64_t version = 0;
    for (Reader reader(message); const auto field = reader.next();) {
      if (field->number() == onnx::opset::kDomain) domain = field->bytes();
      if (field->number() == onnx::opset::kVersion) version = field->integer();
    }
    add_opset(domain, version, model_.info);
  }

  void read_function(std::string_view message) {
    for (Reader reader(message); const auto field = reader.next();) {
      if (field->number() == onnx::function::kNode) read_node(field->bytes(), 1);
      if (field->number() == onnx::function::kAttribute) read_attribute(field->bytes(), 1);
      if (field->number() == onnx::function::kOutput) precision_.add_output(field->bytes());
    }
  }

  // Of a subgraph (depth > 0), only the external data matters.
  void read_graph(std::string_view message, int depth) {
    if (depth > kMaxNesting) throw Malformed("subgraphs are nested too deeply");
    ModelInfo& info = model_.info;
    for (Reader reader(message); const auto field = reader.next();) {
      const std::uint64_t number = field->number();
      if (number == onnx::graph::kNode) read_node(field->bytes(), depth);
      if (number == onnx::graph::kInitializer || number == onnx::graph::kSparseInitializer) {
        const std::string name = number == onnx::graph::kInitializer
                                     ? read_tensor(field->bytes())
                                     : read_sparse_tensor(field->bytes());
        if (depth == 0) weights_.emplace(name);
      }
      if (number == onnx::graph::kOutput) precision_.add_output(name_of_value(field->bytes()));
      if (depth > 0) continue;
      if (number == onnx::graph::kNode) ++info.node_count;
      if (number == onnx::graph::kName) info.graph_name = field->bytes();
      if (number == onnx::graph::kInput) append_value(field->bytes(), info.inputs);
      if (number == onnx::graph::kOutput) append_value(field->bytes(), info.outputs);
    }
  }

  void read_node(std::string_view message, int depth) {
    std::string_view op_type;
    std::vector<std::string_view> inputs;
    std::vector<std::string_view> outputs;
    ElementType target = ElementType::kUndefined;
    for (Reader reader(message); const auto field = reader.next();) {
      if (field->number() == onnx::node::kOpType) op_type = field->bytes();
      if (field->number() == onnx::node::kInput) inputs.push_back(field->bytes());
      if (field->number() == onnx::node::kOutput) outputs.push_back(field->bytes());
      if (field->number() == onnx::node::kAttribute) {
        const bool is_constant = op_type == "Constant" && !outputs.empty();
        target = read_attribute(field->bytes(), depth, is_constant ? outputs.back() : "")
                     .value_or(target);
      }
    }
    if (op_type == "EPContext") read_compiled_node(message);
    precision_.add_node(op_type, inputs, outputs, target);
    report_passed(bytes_, message, passed_);
  }

  // Its context is either the attribute's own bytes, or a file that the attribute names.
  void read_compiled_node(std::string_view message) {
    std::map<std::string_view, std::string_view> texts;
    bool is_embedded = true;
    for (Reader node(message); const auto attribute = node.next();) {
      if (attribute->number() != onnx::node::kAttribute) continue;
      std::string_view name;
      std::string_view text;
      std::int64_t integer = 0;
      for (Reader reader(attribute->bytes()); const auto field = reader.next();) {
        if (field->number() == onnx::attribute::kName) name = field->bytes();
        if (field->number() == onnx::attribute::kString) text = field->bytes();
        if (field->number() == onnx::attribute::kInt) integer = field->integer();
      }
      texts[name] = text;
      if (name == "embed_mode") is_embedded = integer != 0;
    }
    model_.info.compiled_for = flag_name_of_provider(texts["source"]);
    if (const std::string_view file = texts["ep_cache_context"]; !is_embedded && !file.empty()) {
      model_.external_sizes.try_emplace(std::string(file), 0);
    }
  }

  // Its tensor is a weight if it is the value of a `constant`. Returns a Cast's target type.
  std::optional<ElementType> read_attribute(std::string_view message, int depth,
                                            std::string_view constant = "") {
    std::optional<ElementType> target;
    bool is_cast_target = false;
    for (Reader reader(message); const auto field = reader.next();) {
      switch (field->number()) {
        case onnx::attribute::kName: is_cast_target = field->bytes() == "to"; break;
        case onnx::attribute::kInt:
          if (is_cast_target) target = static_cast<ElementType>(field->integer());
          break;
        // An attribute holds one kind of value, and these lists can be megabytes long.
        case onnx::attribute::kFloats:
        case onnx::attribute::kInts:
        case onnx::attribute::kStrings: return target;
        case onnx::attribute::kTensor:
        case onnx::attribute::kTensors:
          read_tensor(field->bytes(), !constant.empty(), constant);
          break;
        case onnx::attribute::kSparseTensor:
        case onnx::attribute::kSparseTensors: read_sparse_tensor(field->bytes()); break;
        case onnx::attribute::kGraph:
        case onnx::attribute::kGraphs: read_graph(field->bytes(), depth + 1); break;
        default: break;
      }
    }
    return target;
  }

  std::string read_sparse_tensor(std::string_view message) {
    std::string name;
    for (Reader reader(message); const auto field = reader.next();) {
      if (field->number() == onnx::sparse_tensor::kValues) name = read_tensor(field->bytes());
      if (field->number() == onnx::sparse_tensor::kIndices) read_tensor(field->bytes(), false);
    }
    return name;
  }

  // Returns the tensor's name.
  std::string read_tensor(std::string_view message, bool is_weight = true,
                          std::string_view known_as = "") {
    const auto [name, type, shape, is_external, entries, data] = parse_tensor_header(message);
    const std::string_view weight = known_as.empty() ? name : known_as;
    if (is_weight) precision_.add_weight(weight, type, shape);
    if (is_weight) model_.info.weights.add(weight, type, shape);
    const bool has_floats = is_weight && type == ElementType::kFloat32;
    if (has_floats) note_floats(weight, bytes_, data, model_.info);
    if (is_external) {
      std::map<std::string_view, std::string_view> external;
      for (const std::string_view entry : entries) external.insert(parse_entry(entry));
      const std::uint64_t offset = leading_number(external["offset"]).value_or(0);
      const std::uint64_t length = byte_size(type, shape).value_or(0);
      if (offset > std::numeric_limits<std::uint64_t>::max() - length) {
        throw Malformed("an offset into external data is too large");
      }
      std::uint64_t& needed = model_.external_sizes[std::string(external["location"])];
      needed = std::max(needed, offset + length);
      if (has_floats) {
        model_.info.weights.floats.push_back({std::string(weight),
                                              std::string(external["location"]), offset,
                                              length / sizeof(float)});
      }
    }
    report_passed(bytes_, message, passed_);
    return name;
  }

  std::string_view bytes_;
  const std::function<void(std::size_t)>& passed_;
  ParsedModel model_;
  PrecisionFinder precision_;
  // Copies, since comparing views would bring the pages around every weight back into memory.
  std::set<std::string> weights_;
};

}  // namespace

ParsedModel parse_onnx(std::string_view bytes, const std::function<void(std::size_t)>& passed) {
  return OnnxParser(bytes, passed).parse();
}

}  // namespace ort_runner
