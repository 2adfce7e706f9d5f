#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "core/element_type.hpp"
#include "core/text.hpp"
#include "model/nested_graph.hpp"
#include "platform/file.hpp"

// An ONNX file's main graph by its names, as views of the file, so that parts of it can be written
// into another model. Unlike Graph, it leaves subgraphs and functions as they are.
namespace ort_runner {

struct StoredNode : NestedNode {
  Words captured;  // what its subgraphs read from the main graph

  // Its inputs and what it captures, without the optional inputs that are left out.
  Words reads() const;
};

// Indices that put each node after those that it reads from, and otherwise keep the order.
std::vector<std::size_t> dependency_order(std::span<const StoredNode> nodes);

class StoredModel {
 public:
  struct Port {
    std::string name;
    std::string_view message;  // a ValueInfoProto
  };

  // With a `branch`, such as "then_branch", that branch's nodes stand in place of the fork.
  // Throws Error if the file cannot be read, and Malformed.
  explicit StoredModel(const std::string& path, std::string_view branch = "");

  // An If that holds most of the nodes, as in a merged decoder. Null if there is none.
  const StoredNode* fork() const;

  // Null for an input or a constant.
  const StoredNode* maker_of(const std::string& tensor) const;
  std::span<const StoredNode* const> readers_of(const std::string& tensor) const;

  // Whether it depends on an input.
  bool varies(const std::string& tensor) const { return varying_.contains(tensor); }
  bool varies(const StoredNode& node) const;
  bool is_output(const std::string& tensor) const;

  // kUndefined for what is not a tensor, or cannot be told.
  ElementType type_of(const std::string& tensor) const;

  // Calls `use` with a TensorProto's data as raw bytes, in pieces of one size, wherever it lies.
  void read_data(std::string_view tensor, const std::function<void(std::string_view)>& use) const;

  std::int64_t ir_version = 0;
  std::map<std::string, std::int64_t> opsets;  // "" is ONNX's own
  std::vector<std::string_view> functions;
  std::vector<StoredNode> nodes;                                // in dependency order
  std::unordered_map<std::string, std::string_view> constants;  // as TensorProto
  std::vector<Port> inputs;                                     // without the weights among them
  std::vector<Port> outputs;

 private:
  void add_constant(const std::string& name, ElementType type, std::string_view tensor);
  void add_node(NestedNode node);
  void add_branch(const NestedNode& fork, std::string_view branch);
  Port read_port(std::string_view value_info);
  void connect();

  std::filesystem::path folder_;
  MappedFile file_;
  mutable std::map<std::string, std::unique_ptr<MappedFile>> external_;
  std::unordered_map<std::string, const StoredNode*> makers_;
  std::unordered_map<std::string, std::vector<const StoredNode*>> readers_;
  std::unordered_set<std::string> varying_;
  std::unordered_map<std::string, ElementType> types_;
};

}  // namespace ort_runner
