#pragma once

#include "model/graph.hpp"

// A graph as a file holds it: with names, subgraphs and calls of functions.
namespace ort_runner {

struct NestedGraph;

struct NestedAttribute {
  std::string name;
  std::string reference;  // in a function, the caller's attribute that supplies the value
  Literal value;
  std::vector<NestedGraph> graph;  // at most one
};

struct NestedNode {
  std::string op;
  std::string overload;
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NestedAttribute> attributes;
};

struct NestedGraph {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NestedNode> nodes;
  std::vector<std::pair<std::string, Literal>> constants;
  std::map<std::string, Shape> output_shapes;
  std::vector<NestedAttribute> defaults;  // of a function's attributes
};

// By operator name and overload.
using Functions = std::map<std::pair<std::string, std::string>, NestedGraph>;

Graph flatten(const NestedGraph& main, const Functions& functions);

std::string operator_name(std::string_view domain, std::string_view op_type);

// Whether a tensor is small enough to be a shape, a list of keys or the like.
bool is_worth_keeping(ElementType type, const Shape& shape);

}  // namespace ort_runner
