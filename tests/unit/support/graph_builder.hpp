#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/signature.hpp"
#include "core/text.hpp"

// Small ONNX models for tests. Each is encoded and then read by the real parser.
//
//   GraphBuilder g;
//   const auto ids = g.input("ids", kInt64, "batch, 8");
//   g.output("y", g.node("Gather", {g.weight({100, 4}), ids}, {{"axis", 0}}));
//   const ModelInfo model = g.model();  // or folder.write("m.onnx", g.bytes())
namespace ort_runner::test {

class GraphBuilder;

struct Attribute {
  Attribute(std::string_view name, std::int64_t value);
  Attribute(std::string_view name, int value) : Attribute(name, std::int64_t{value}) {}
  Attribute(std::string_view name, ElementType type) : Attribute(name, static_cast<int>(type)) {}
  Attribute(std::string_view name, double value);
  Attribute(std::string_view name, const char* value);
  Attribute(std::string_view name, const Shape& values);
  Attribute(std::string_view name, const GraphBuilder& subgraph);

  std::string encoded;
};

// Whatever makes a value returns its name. An operand named "" is left out.
class GraphBuilder {
 public:
  // A subgraph needs a `prefix`, so that the names that it makes up hide none of the outer graph's.
  explicit GraphBuilder(std::string prefix = "") : prefix_(std::move(prefix)) {}

  // `axes` are sizes, names, and "?" for an open axis without a name: "batch, 3, ?".
  std::string input(const std::string& name, ElementType type, std::string_view axes);
  std::string input(const ValueInfo& value);

  // Passes `value` out under `name`, with or without a declared type.
  void output(const std::string& name, const std::string& value);
  void output(const std::string& name, const std::string& value, ElementType type,
              std::string_view axes);

  // Of zeros. A large one has a shape but no data, so no runtime would load it.
  std::string weight(const Shape& shape, ElementType type = ElementType::kFloat32,
                     std::string name = "");
  std::string external_weight(const Shape& shape, std::string_view file, std::string_view offset);

  // Constants of int64 or float32: scalars, and lists.
  std::string integer(std::int64_t value);
  std::string integers(const std::vector<std::int64_t>& values);
  std::string number(float value);
  std::string numbers(const std::vector<float>& values);

  // `op` is as in Graph: "Conv", "ms.Attention". The first Conv and its output are named "Conv1".
  std::string node(std::string_view op, const Words& inputs,
                   const std::vector<Attribute>& attributes = {});
  Words node_with_outputs(std::size_t count, std::string_view op, const Words& inputs,
                          const std::vector<Attribute>& attributes = {});

  // Adds a function of the model, which nodes call by `op`.
  void function(std::string_view op, const GraphBuilder& body);

  std::string graph_bytes() const;
  std::string bytes() const;
  ModelInfo model() const;

 private:
  std::string new_name(std::string_view kind);
  std::string constant(std::string name, ElementType type, const Shape& shape,
                       std::string_view data_fields);
  void add_node(std::string_view op, const Words& inputs, const Words& outputs,
                const std::vector<Attribute>& attributes);
  void add_output(const ValueInfo& output, const std::string& value);

  std::string prefix_;
  std::map<std::string, int, std::less<>> counts_;
  Words nodes_;  // encoded
  std::vector<ValueInfo> inputs_;
  std::vector<ValueInfo> outputs_;
  std::string initializers_;
  std::string functions_;
};

}  // namespace ort_runner::test
