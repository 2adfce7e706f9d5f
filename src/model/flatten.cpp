#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/text.hpp"
#include "model/nested_graph.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

// Functions that call each other can unfold exponentially. Past this, calls stay as they are.
constexpr std::size_t kMostInlined = 2'000'000;

using Ids = std::vector<ValueId>;
using Arguments = std::map<std::string_view, const NestedAttribute*>;

struct Scope {
  const Scope* outer = nullptr;
  const Arguments* arguments = nullptr;  // of the function that is being inlined
  std::int32_t branch = kNoBranch;
  int depth = 0;
  bool repeats = false;
  std::unordered_map<std::string_view, ValueId> values;

  ValueId find(std::string_view name) const {
    for (const Scope* scope = this; scope != nullptr && !name.empty(); scope = scope->outer) {
      if (const auto found = scope->values.find(name); found != scope->values.end()) {
        return found->second;
      }
    }
    return kNoValue;
  }

  Scope inner(bool is_body = false) const {
    return {this, arguments, branch, depth + 1, repeats || is_body};
  }

  const NestedAttribute* resolve(const NestedAttribute& attribute) const {
    if (attribute.reference.empty()) return &attribute;
    if (arguments == nullptr || !arguments->contains(attribute.reference)) return nullptr;
    return arguments->at(attribute.reference);
  }
};

Literal number_literal(double value) { return {.numbers = {value}}; }

// A rough measure, only to tell a heavy branch from a light one.
double cost_of(const Node& node) {
  constexpr std::array kHeavy{"MatMul", "Gemm", "Conv",   "Attention",
                              "LSTM",   "GRU",  "Einsum", "Loop"};
  if (node.op == "Identity") return 0;
  return std::ranges::any_of(kHeavy, [&](const char* op) { return contains(node.op, op); }) ? 50
                                                                                            : 1;
}

class Flattener {
 public:
  explicit Flattener(const Functions& functions) : functions_(functions) {}

  Graph run(const NestedGraph& main) && {
    Ids inputs;
    for (const std::string& name : main.inputs) inputs.push_back(graph_.inputs[name] = new_value());
    graph_.nodes.reserve(main.nodes.size());
    const Ids outputs = add_graph(main, {}, inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      graph_.outputs[main.outputs[i]] = outputs[i] == kNoValue ? new_value() : outputs[i];
    }
    return std::move(graph_);
  }

 private:
  ValueId new_value() { return static_cast<ValueId>(graph_.value_count++); }

  // Returns the graph's outputs.
  Ids add_graph(const NestedGraph& nested, Scope scope, Ids inputs) {
    inlined_ += 1 + nested.nodes.size() + nested.constants.size();
    inputs.resize(nested.inputs.size(), kNoValue);
    scope.values.reserve(nested.nodes.size() + nested.constants.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) scope.values[nested.inputs[i]] = inputs[i];
    for (const auto& [name, literal, message] : nested.constants) {
      // The default of an input is that input, so that a value which is fed takes its place.
      const bool is_default = scope.depth == 0 && graph_.inputs.contains(name);
      if (!is_default) scope.values[name] = new_value();
      graph_.constants.emplace_back(scope.values[name], literal);
    }
    for (const NestedNode& node : nested.nodes) {
      for (const std::string& name : node.outputs) scope.values[name] = new_value();
    }
    for (const NestedNode& node : nested.nodes) add_node(node, scope);
    return find_all(nested.outputs, scope);
  }

  static Ids find_all(const std::vector<std::string>& names, const Scope& scope) {
    Ids ids;
    ids.reserve(names.size());
    for (const std::string& name : names) ids.push_back(scope.find(name));
    return ids;
  }

  void add_node(const NestedNode& nested, const Scope& scope) {
    Node node{nested.op, nested.name, find_all(nested.inputs, scope),
              find_all(nested.outputs, scope)};
    if (node.name.empty() && !nested.outputs.empty()) node.name = nested.outputs.front();
    node.branch = scope.branch;
    node.repeats = scope.repeats;
    Arguments given;
    for (const NestedAttribute& attribute : nested.attributes) {
      if (const NestedAttribute* value = scope.resolve(attribute)) given[attribute.name] = value;
    }
    const bool may_descend = scope.depth < kMaxNesting && inlined_ < kMostInlined;
    const auto function = functions_.find({nested.op, nested.overload});
    if (function != functions_.end() && may_descend) {
      return add_call(node, function->second, given, scope);
    }
    if (node.op == "Constant" && !given.empty() && !node.outputs.empty()) {
      graph_.constants.emplace_back(node.outputs[0], given.begin()->second->value);
      return;
    }
    for (const auto& [name, attribute] : given) {
      node.attributes.emplace_back(name, attribute->value);
    }
    const auto subgraph = [&](const char* name) -> const NestedGraph* {
      const auto found = given.find(name);
      const bool is_there = may_descend && found != given.end() && !found->second->graphs.empty();
      return is_there ? found->second->graphs.data() : nullptr;
    };
    if (node.op == "If" && node.inputs.size() == 1) {
      add_branch(node, subgraph("then_branch"), true, scope);
      add_branch(node, subgraph("else_branch"), false, scope);
    } else if (const NestedGraph* body = subgraph("body")) {
      add_body(node, *body, given, scope);
    }
    graph_.nodes.push_back(std::move(node));
  }

  void add_call(const Node& call, const NestedGraph& function, Arguments given,
                const Scope& scope) {
    for (const NestedAttribute& fallback : function.defaults) {
      given.emplace(fallback.name, &fallback);
    }
    const Ids results = add_graph(
        function, {nullptr, &given, scope.branch, scope.depth + 1, scope.repeats}, call.inputs);
    for (std::size_t i = 0; i < std::min(results.size(), call.outputs.size()); ++i) {
      graph_.nodes.push_back(
          {"Identity", call.name, {results[i]}, {call.outputs[i]}, {}, scope.branch});
    }
  }

  void add_branch(Node& owner, const NestedGraph* nested, bool when, const Scope& outer) {
    Scope scope = outer.inner();
    scope.branch = static_cast<std::int32_t>(graph_.branches.size());
    graph_.branches.push_back({owner.inputs[0], when, outer.branch});
    std::size_t node = graph_.nodes.size();
    Ids results = nested != nullptr ? add_graph(*nested, std::move(scope), {}) : Ids();
    results.resize(owner.outputs.size(), kNoValue);
    owner.inputs.insert(owner.inputs.end(), results.begin(), results.end());
    double cost = 0;
    for (; node < graph_.nodes.size(); ++node) cost += cost_of(graph_.nodes[node]);
    owner.attributes.emplace_back(when ? "then_cost" : "else_cost", number_literal(cost));
  }

  void add_body(Node& owner, const NestedGraph& body, const Arguments& given, const Scope& scope) {
    const auto number = [&](const char* name, std::size_t index) {
      const auto found = given.find(name);
      const bool is_there = found != given.end() && index < found->second->value.numbers.size();
      return is_there ? found->second->value.numbers[index] : 0;
    };
    const std::size_t count = body.inputs.size();
    std::size_t scanned = 0;
    Ids inputs;
    for (std::size_t i = 0; i < count; ++i) {
      Node entry{"$Enter", owner.name, {}, {new_value()}, {}, scope.branch};
      if (i < owner.inputs.size()) entry.inputs = {owner.inputs[i]};
      if (count != owner.inputs.size()) {
        entry.op = "$Opaque";
      } else if (owner.op == "Loop" && i == 0) {
        entry.op = "$Iteration";
      } else if (static_cast<double>(count - i) <= number("num_scan_inputs", 0)) {
        entry.op = "$Item";
        entry.attributes.emplace_back("axis", number_literal(number("scan_input_axes", scanned++)));
      }
      inputs.push_back(entry.outputs[0]);
      graph_.nodes.push_back(std::move(entry));
    }
    const Ids results = add_graph(body, scope.inner(true), inputs);
    owner.attributes.emplace_back("own_inputs",
                                  number_literal(static_cast<double>(owner.inputs.size())));
    owner.inputs.insert(owner.inputs.end(), results.begin(), results.end());
  }

  const Functions& functions_;
  Graph graph_;
  std::size_t inlined_ = 0;
};

// The runtime accepts nodes in any order, and .ort files have them so. A depth-first search that
// leaves a sorted list as it is; a cycle, which the runtime refuses, is cut anywhere.
void sort_nodes(Graph& graph) {
  std::vector<Node>& nodes = graph.nodes;
  std::vector<std::size_t> producers(graph.value_count, nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const ValueId output : nodes[i].outputs) {
      if (output != kNoValue) producers[output] = i;
    }
  }
  std::vector<bool> seen(nodes.size() + 1);
  seen.back() = true;
  std::vector<Node> sorted;
  sorted.reserve(nodes.size());
  std::vector<std::pair<std::size_t, std::size_t>> path;  // a node, and its next input
  const auto visit = [&](std::size_t node) {
    if (!seen[node]) path.emplace_back(node, 0);
    seen[node] = true;
  };
  for (std::size_t start = 0; start < nodes.size(); ++start) {
    for (visit(start); !path.empty();) {
      Node& node = nodes[path.back().first];
      const std::size_t next = path.back().second++;
      ValueId needed = next < node.inputs.size() ? node.inputs[next] : kNoValue;
      if (next == node.inputs.size() && node.branch != kNoBranch) {
        needed = graph.branches[node.branch].condition;
      }
      if (needed != kNoValue) visit(producers[needed]);
      if (next <= node.inputs.size()) continue;
      sorted.push_back(std::move(node));
      path.pop_back();
    }
  }
  nodes = std::move(sorted);
}

}  // namespace

Graph flatten(NestedGraph main, const Functions& functions, const std::vector<ValueInfo>& outputs) {
  Graph graph = Flattener(functions).run(main);
  main = {};  // before sorting, which needs room for a second list of nodes
  sort_nodes(graph);
  for (const ValueInfo& output : outputs) {
    if (const auto shape = declared_shape(output.type))
      graph.declared_outputs[graph.outputs.at(output.name)] = *shape;
  }
  return graph;
}

}  // namespace ort_runner
