#pragma once

#include <optional>

#include "core/signature.hpp"
#include "model/graph.hpp"

// A graph as a file holds it: with names, subgraphs and calls of functions. Names are copies, since
// comparing views would bring the pages around every weight back into memory. The views are of an
// ONNX file's encoded messages, for a writer that copies them into another model.
namespace ort_runner {

struct NestedGraph;

struct NestedAttribute {
  std::string name;
  std::string reference;  // in a function, the caller's attribute that supplies the value
  Literal value;
  std::vector<NestedGraph> graphs;
  std::string_view tensor;  // the TensorProto, if the value is one
};

struct NestedNode {
  std::string op;  // as in Graph: "Conv", "ms.QGemm"
  std::string overload;
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NestedAttribute> attributes;
  std::string_view message;

  // Its name, or else that of its first output.
  const std::string& label() const { return name.empty() ? outputs.front() : name; }

  // Null, or empty, if the node has no such attribute.
  const NestedAttribute* attribute(std::string_view wanted) const;
  std::optional<std::int64_t> integer(std::string_view wanted) const;
  std::string_view text(std::string_view wanted) const;
};

struct NestedConstant {
  std::string name;
  Literal value;
  std::string_view message;
};

struct NestedGraph {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NestedNode> nodes;
  std::vector<NestedConstant> constants;
  std::vector<NestedConstant> sparse_constants;  // the values of each, without their indices
  std::vector<NestedAttribute> defaults;         // of a function's attributes
};

// By operator name and overload.
using Functions = std::map<std::pair<std::string, std::string>, NestedGraph>;

// `outputs` are the main graph's, as the model declares them.
Graph flatten(NestedGraph main, const Functions& functions, const std::vector<ValueInfo>& outputs);

std::string operator_name(std::string_view domain, std::string_view op_type);

// Whether a tensor is small enough to be a shape, a list of keys or the like.
bool is_worth_keeping(ElementType type, const Shape& shape);

}  // namespace ort_runner
