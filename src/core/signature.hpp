#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/element_type.hpp"
#include "core/tensor.hpp"

namespace ort_runner {

inline constexpr std::int64_t kOpenSize = -1;

struct Axis {
  std::int64_t size = kOpenSize;
  std::string name;  // may be empty even when the size is open

  bool is_open() const { return size == kOpenSize; }
};

enum class ValueKind : std::uint8_t { kUnknown, kTensor, kSparse, kSequence, kMap, kOptional };

struct ValueType {
  ValueKind kind = ValueKind::kUnknown;
  ElementType element = ElementType::kUndefined;  // for a map, the key's type
  std::optional<std::vector<Axis>> axes;          // empty when the rank is unknown
  std::vector<ValueType> contained;               // at most one: what a container holds
  bool has_default = false;  // an input for which the model has a value of its own

  bool may_be_absent() const { return kind == ValueKind::kOptional || has_default; }
};

// "float32", "sequence<map<int64, float32>>"
std::string type_name(const ValueType& type);

// Open axes are kOpenSize. Empty when the rank is unknown.
std::optional<Shape> declared_shape(const ValueType& type);

// "[batch, 3, ?, ?]"
std::string axes_text(const std::vector<Axis>& axes);

struct ValueInfo {
  std::string name;
  ValueType type;
};

struct ModelFile {
  std::string path;
  std::uint64_t size_bytes = 0;
  std::optional<std::string> content_hash;
};

enum class ModelFormat : std::uint8_t { kOnnx, kOrt };

// From the most exact to the least.
enum class Precision : std::uint8_t { kFull, kHalf, kBfloat, kQuantised };

struct WeightTensor {
  std::string name;
  ElementType type = ElementType::kUndefined;
  Shape shape;
  std::uint64_t bytes = 0;
};

// Where the values of a float32 weight lie.
struct StoredFloats {
  std::string name;
  std::string location;  // of its external data, as the model spells it; empty for the model's file
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

// The tensors that a model's files store: initializers and constants, in subgraphs too.
struct Weights {
  struct Total {
    std::uint64_t elements = 0;
    std::uint64_t bytes = 0;
  };

  std::map<ElementType, Total> by_type;
  std::vector<WeightTensor> largest;  // a few, the largest first
  std::vector<StoredFloats> floats;

  void add(std::string_view name, ElementType type, const Shape& shape);
};

// Among a model's float32 weights, estimated from a sample of each.
struct Denormals {
  double share = 0;
  std::string most_in;  // the weight that has the most
};

// The arithmetic in a model's convolutions and matrix products, for one inference.
struct Work {
  double macs = 0;
  std::map<std::string, double> macs_by_node;
  std::vector<std::string> uncounted;  // the nodes that are missing from `macs`
  double packed_parameters = 0;        // those beyond one for each stored element, less scales
  double unpacking_macs = 0;           // those of MatMulNBits nodes that do not compute in int8
  // The elements that loading may add to the stored weights.
  std::map<std::string, double> derived_elements;  // made from constants alone, by operator
  double tied_elements = 0;                        // of weights that unlike operators share
};

struct Graph;  // in model/graph.hpp

// What a model says about itself, without the values of its weights.
struct ModelInfo {
  ModelFile file;
  std::vector<ModelFile> external_data;
  ModelFormat format = ModelFormat::kOnnx;
  std::int64_t ir_version = 0;
  std::int64_t model_version = 0;
  std::map<std::string, std::int64_t> opsets;
  std::string producer_name;
  std::string producer_version;
  std::string domain;
  std::string description;
  std::string graph_name;
  std::map<std::string, std::string> metadata;
  std::uint64_t node_count = 0;
  Precision precision = Precision::kFull;  // the lowest that it computes in
  std::vector<ValueInfo> inputs;           // without the weights that old exporters list as inputs
  std::vector<ValueInfo> outputs;
  std::vector<ValueInfo> inputs_with_defaults;  // those weights, which a run need not feed
  Weights weights;
  std::optional<std::string> compiled_for;  // the provider that made its EPContext nodes
  std::shared_ptr<const Graph> graph;       // that of `file`; all copies share it

  // Before IR version 4, every weight had to be listed as an input, and none can be fed.
  bool can_override_defaults() const { return ir_version >= 4; }
};

}  // namespace ort_runner
