#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor.hpp"

// A model's graph without its weights, as one list of nodes in the order of their dependencies.
//
// Functions are inlined and subgraphs are spliced in, so that no reader needs recursion:
// - An If takes its condition, the outputs of its then-branch, and those of its else-branch.
// - A Loop, Scan or SequenceMap takes its own inputs and then its body's outputs. The body gets its
//   inputs through the made-up operators $Enter (a first value), $Item (one slice along `axis`),
//   $Iteration (the counter of a trip count) and $Opaque (anything else).
namespace ort_runner {

using ValueId = std::int32_t;
inline constexpr ValueId kNoValue = -1;
inline constexpr std::int32_t kNoBranch = -1;

// Longer lists and tensors are weights, and only their shapes are kept.
inline constexpr std::size_t kMostKeptIntegers = 1024;
inline constexpr std::size_t kMostKeptFloats = 64;
// A longer string is data, such as a vocabulary or a compiled model, and is cut to this length.
inline constexpr std::size_t kMostKeptCharacters = 4096;

// An attribute's value or a constant tensor. A long attribute keeps its first elements.
struct Literal {
  Shape shape;
  ElementType type = ElementType::kUndefined;  // only a tensor has one
  bool is_integer = false;
  std::vector<double> numbers;
  std::vector<std::int64_t> integers;  // the same, unrounded
  std::vector<std::string> strings;
  double largest = 0;  // of a list, the elements that were dropped included

  void add(std::int64_t value);
  void add(double value);
  void add(std::string_view value);
};

Literal literal_of(const Tensor& tensor);

struct Node {
  std::string op;    // "Conv"; "ms.Attention" in com.microsoft; "domain.Op" in a custom one
  std::string name;  // its first output's, if it has none
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<std::pair<std::string, Literal>> attributes;
  std::int32_t branch = kNoBranch;  // the innermost one that holds it
  bool repeats = false;             // it is in the body of a Loop, Scan or SequenceMap
};

struct Branch {
  ValueId condition = kNoValue;
  bool when = true;
  std::int32_t parent = kNoBranch;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<Branch> branches;
  std::size_t value_count = 0;
  std::vector<std::pair<ValueId, Literal>> constants;
  std::map<std::string, ValueId> inputs;
  std::map<ValueId, Shape> declared_outputs;
  std::map<std::string, ValueId> outputs;  // never kNoValue, even if no node makes one
};

// Whether the operator is among those in `ops`, which are separated by spaces.
bool is_one_of(std::string_view op, std::string_view ops);

// "Gather 'embed'", as messages name a node.
std::string node_text(const Node& node);

}  // namespace ort_runner
