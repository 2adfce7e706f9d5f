#include "model/precision.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "core/hash.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

// The weights of one precision do not count if they have at most this many elements, and are at
// most this share of all weights.
constexpr double kStrayElements = 1024;
constexpr double kStrayShare = 0.05;

// The longest chain that only converts a weight: quantise, dequantise and two casts.
constexpr int kMostConversions = 4;

std::uint64_t hashed_name(std::string_view name) { return seed_for_name(0, name); }

Precision precision_of_type(ElementType type) {
  if (element_kind(type) != ElementKind::kFloat || element_bits(type) > 16) return Precision::kFull;
  if (type == ElementType::kFloat16) return Precision::kHalf;
  return type == ElementType::kBfloat16 ? Precision::kBfloat : Precision::kQuantised;
}

bool is_quantised_operator(std::string_view op_type) {
  constexpr std::array kMarks{"uantize", "QLinear", "Integer", "NBits", "Bnb4", "QGemm"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(op_type, mark); });
}

// Names are kept as hashes, and nodes may come in any order.
class PrecisionFinder {
 public:
  void add_graph(const NestedGraph& graph);
  Precision lowest(const std::vector<ValueInfo>& inputs);

 private:
  using Name = std::uint64_t;
  using Maker = std::pair<Name, std::size_t>;  // a tensor, and the step that makes it

  struct Weight {
    Precision precision;
    double elements;
  };

  struct Step {
    Precision precision;
    bool only_converts;
    std::vector<Name> inputs;
  };

  void add_weight(std::string_view name, const Literal& weight);
  void add_node(const NestedNode& node);
  std::span<const Maker> makers_of(Name name) const;

  // The weight that this step converts, if that is all it does.
  const Weight* converted_by(const Step& step) const;

  std::unordered_map<Name, Weight> weights_;
  std::vector<Step> steps_;
  std::vector<Maker> makers_;  // sorted by lowest(); scopes can use a name again
  std::vector<Name> outputs_;  // of subgraphs and functions too
};

void PrecisionFinder::add_graph(const NestedGraph& graph) {
  for (const NestedNode& node : graph.nodes) add_node(node);
  for (const NestedConstant& dense : graph.constants) add_weight(dense.name, dense.value);
  for (const NestedConstant& sparse : graph.sparse_constants) add_weight(sparse.name, sparse.value);
  for (const std::string& output : graph.outputs) outputs_.push_back(hashed_name(output));
}

void PrecisionFinder::add_weight(std::string_view name, const Literal& weight) {
  weights_[hashed_name(name)] = {precision_of_type(weight.type),
                                 static_cast<double>(element_count(weight.shape).value_or(0))};
}

void PrecisionFinder::add_node(const NestedNode& node) {
  const std::string_view op = std::string_view(node.op).substr(node.op.rfind('.') + 1);
  for (const NestedAttribute& attribute : node.attributes) {
    for (const NestedGraph& inner : attribute.graphs) add_graph(inner);
    if (op == "Constant" && !attribute.tensor.empty() && !node.outputs.empty())
      add_weight(node.outputs.back(), attribute.value);
  }
  const auto cast_to = static_cast<ElementType>(node.integer("to").value_or(0));
  Step step{is_quantised_operator(op) ? Precision::kQuantised : precision_of_type(cast_to),
            op == "Cast" || op == "QuantizeLinear" || op == "DequantizeLinear"};
  for (const std::string& input : node.inputs) step.inputs.push_back(hashed_name(input));
  for (const std::string& output : node.outputs) {
    if (!output.empty()) makers_.emplace_back(hashed_name(output), steps_.size());
  }
  steps_.push_back(std::move(step));
}

std::span<const PrecisionFinder::Maker> PrecisionFinder::makers_of(Name name) const {
  const auto found = std::ranges::equal_range(makers_, name, {}, &Maker::first);
  return {found.begin(), found.end()};
}

const PrecisionFinder::Weight* PrecisionFinder::converted_by(const Step& step) const {
  const Step* last = &step;
  for (int i = 0; i < kMostConversions && last->only_converts && !last->inputs.empty(); ++i) {
    const Name source = last->inputs.front();
    if (const auto weight = weights_.find(source); weight != weights_.end()) return &weight->second;
    const auto makers = makers_of(source);
    if (makers.empty()) break;
    last = &steps_[makers.front().second];
  }
  return nullptr;
}

Precision PrecisionFinder::lowest(const std::vector<ValueInfo>& inputs) {
  Precision found = Precision::kFull;
  // Most graphs have nothing lower anywhere, and need no walk.
  if (std::ranges::all_of(steps_, [&](const Step& step) { return step.precision == found; }) &&
      std::ranges::all_of(weights_,
                          [&](const auto& entry) { return entry.second.precision == found; }) &&
      std::ranges::all_of(inputs, [&](const ValueInfo& input) {
        return precision_of_type(input.type.element) == found;
      })) {
    return found;
  }
  std::ranges::sort(makers_);
  std::map<Precision, double> elements;
  double all_elements = 0;
  std::unordered_set<Name> needed;  // weights and inputs
  std::vector<bool> is_visited(steps_.size());
  for (std::vector<Name> open = outputs_; !open.empty();) {
    const Name name = open.back();
    open.pop_back();
    const auto makers = makers_of(name);
    if (makers.empty() && !needed.insert(name).second) continue;
    // A Constant node makes its weight.
    if (const auto weight = weights_.find(name);
        weight != weights_.end() && (makers.empty() || needed.insert(name).second)) {
      elements[weight->second.precision] += weight->second.elements;
      all_elements += weight->second.elements;
    }
    for (const auto& [made, index] : makers) {
      if (is_visited[index]) continue;
      is_visited[index] = true;
      const Step& step = steps_[index];
      open.insert(open.end(), step.inputs.begin(), step.inputs.end());
      if (const Weight* weight = converted_by(step)) {
        elements[step.precision] += weight->elements;
      } else {
        found = std::max(found, step.precision);
      }
    }
  }
  for (const auto& [precision, count] : elements) {
    if (count > std::min(kStrayElements, kStrayShare * all_elements)) {
      found = std::max(found, precision);
    }
  }
  for (const ValueInfo& input : inputs) {
    if (needed.contains(hashed_name(input.name))) {
      found = std::max(found, precision_of_type(input.type.element));
    }
  }
  return found;
}

}  // namespace

Precision lowest_precision(const NestedGraph& main, const Functions& functions,
                           const std::vector<ValueInfo>& inputs) {
  PrecisionFinder finder;
  finder.add_graph(main);
  for (const auto& [name, function] : functions) finder.add_graph(function);
  return finder.lowest(inputs);
}

}  // namespace ort_runner
