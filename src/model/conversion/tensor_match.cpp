#include "model/conversion/tensor_match.hpp"

#include <algorithm>

#include "formats/tensor_proto.hpp"
#include "model/editing/output_types.hpp"

namespace ort_runner {
namespace {

// The float operator that a converted one does the work of.
std::string_view work_of(std::string_view op) {
  for (const std::string_view prefix : {"ms.", "QLinear", "DynamicQuantize", "Fused"}) {
    if (op.starts_with(prefix)) op.remove_prefix(prefix.size());
  }
  if (op.starts_with("MatMul") || op.ends_with("Gemm")) return "MatMul";
  if (op == "ConvInteger") return "Conv";
  if (op == "GatherBlockQuantized") return "Gather";
  return is_one_of(op, "QAttention QEmbedLayerNormalization") ? op.substr(1) : op;
}

// `matched` gives the reference's name for a tensor at which the walk stops.
Region region_behind(const StoredModel& model, const std::string& start,
                     const std::function<const std::string*(const std::string&)>& matched) {
  Region region;
  std::unordered_set<std::string> seen;
  std::unordered_set<const StoredNode*> visited;
  Words open{start};
  for (std::size_t i = 0; i < open.size(); ++i) {
    const std::string name = open[i];
    if (!seen.insert(name).second) continue;
    const StoredNode* maker = model.maker_of(name);
    if (const std::string* input = i == 0 ? nullptr : matched(name)) {
      if (std::ranges::find(region.inputs, *input) == region.inputs.end())
        region.inputs.push_back(*input);
    } else if (model.constants.contains(name)) {
      region.constants.push_back(name);
    } else if (maker != nullptr && visited.insert(maker).second) {
      if (model.varies(*maker)) region.nodes.push_back(maker);
      std::ranges::move(maker->reads(), std::back_inserter(open));
    }
  }
  std::ranges::sort(region.nodes);
  return region;
}

// The stored constant behind a node's largest weight, which may be dequantised or cast on its way.
std::string largest_weight(const StoredModel& model, const StoredNode& node) {
  std::string largest;
  std::uint64_t most = 0;
  for (std::string name : node.inputs) {
    if (model.varies(name)) continue;
    for (const StoredNode* maker = model.maker_of(name); maker != nullptr && !maker->inputs.empty();
         maker = model.maker_of(name)) {
      name = maker->inputs.front();
    }
    const auto stored = model.constants.find(name);
    if (stored == model.constants.end()) continue;
    const std::uint64_t count =
        element_count(parse_tensor_header(stored->second).shape).value_or(0);
    if (count > most) std::tie(most, largest) = std::pair(count, name);
  }
  return largest;
}

// For nodes of one operator on the same inputs, as a transformer's three projections are.
int likeness(const TensorMatch& match, const StoredNode& original, const StoredNode& other) {
  const auto derives = [](const std::string& name, const std::string& from) {
    return !from.empty() && (name == from || name.starts_with(from + "_"));
  };
  const std::string weight = largest_weight(match.reference, original);
  const std::string other_weight = largest_weight(match.candidate, other);
  const auto shape = [](const StoredModel& model, const std::string& name) {
    return name.empty() ? Shape() : parse_tensor_header(model.constants.at(name)).shape;
  };
  return (derives(other_weight, weight) ? 4 : 0) + (derives(other.name, original.name) ? 2 : 0) +
         (shape(match.reference, weight) == shape(match.candidate, other_weight) ? 1 : 0);
}

}  // namespace

bool is_foldable(const StoredNode& node) {
  return is_one_of(node.op, "Relu Clip BatchNormalization Identity Dropout");
}

TensorMatch::TensorMatch(const StoredModel& reference_model, const StoredModel& candidate_model)
    : reference(reference_model), candidate(candidate_model), forms(candidate, reference) {
  link_ports(reference.inputs, candidate.inputs);
  link_ports(reference.outputs, candidate.outputs);
  link_by_names();
  for (const StoredNode& node : reference.nodes) move_past_folded_nodes(node.outputs.front());
  while (drop_contradictions()) {
  }
  for (const StoredNode& node : reference.nodes) {
    if (root_for(node.outputs.front()) == nullptr) link_by_operator(node);
  }
  while (drop_contradictions()) {
  }
}

const std::string* TensorMatch::root_for(const std::string& reference_tensor) const {
  const auto found = roots_.find(reference_tensor);
  return found == roots_.end() ? nullptr : &found->second;
}

const std::string* TensorMatch::tensor_for(const std::string& candidate_tensor) const {
  const auto found = tensors_.find(forms.root_of(candidate_tensor));
  return found == tensors_.end() ? nullptr : &found->second;
}

Region TensorMatch::reference_region(const std::string& tensor) const {
  return region_behind(reference, tensor, [&](const std::string& name) {
    const auto found = roots_.find(name);
    return found == roots_.end() ? nullptr : &found->first;
  });
}

Region TensorMatch::candidate_region(const std::string& tensor) const {
  return region_behind(candidate, roots_.at(tensor),
                       [&](const std::string& name) { return tensor_for(name); });
}

// Does nothing unless both are free, and one can be turned into the other.
void TensorMatch::link(const std::string& tensor, const std::string& root) {
  if (roots_.contains(tensor) || tensors_.contains(root)) return;
  if (!reference.varies(tensor) || !candidate.varies(root)) return;
  const ElementType ours = reference.type_of(tensor);
  const ElementType theirs = candidate.type_of(root);
  const bool holds_reals = is_real(theirs) || !forms.quantisation_of(root).empty();
  if (ours != theirs && !(is_real(ours) && holds_reals)) return;
  roots_[tensor] = root;
  tensors_[root] = tensor;
}

void TensorMatch::unlink(const std::string& tensor) {
  tensors_.erase(roots_.extract(tensor).mapped());
}

void TensorMatch::link_ports(std::span<const StoredModel::Port> ours,
                             std::span<const StoredModel::Port> theirs) {
  for (const StoredModel::Port& port : ours) {
    if (std::ranges::find(theirs, port.name, &StoredModel::Port::name) != theirs.end())
      link(port.name, forms.root_of(port.name));
  }
  if (ours.size() != theirs.size()) return;
  for (std::size_t i = 0; i < ours.size(); ++i) link(ours[i].name, forms.root_of(theirs[i].name));
}

void TensorMatch::link_by_names() {
  for (const std::string_view suffix : {"", "_quantized"}) {
    for (const StoredNode& node : reference.nodes) {
      for (const std::string& tensor : node.outputs) {
        const std::string name = tensor + std::string(suffix);
        if (candidate.maker_of(name) != nullptr) link(tensor, forms.root_of(name));
      }
    }
  }
}

void TensorMatch::link_by_operator(const StoredNode& node) {
  Words roots;
  for (const std::string& input : node.inputs) {
    if (!reference.varies(input)) continue;
    if (root_for(input) != nullptr) roots.push_back(*root_for(input));
  }
  if (roots.empty()) return;
  const auto reads_all = [&](const StoredNode& other) {
    return std::ranges::all_of(roots, [&](const std::string& root) {
      return std::ranges::any_of(
          other.inputs, [&](const std::string& input) { return forms.root_of(input) == root; });
    });
  };
  const StoredNode* best = nullptr;
  int best_likeness = -1;
  for (const StoredNode* other : forms.users_of(roots.front())) {
    if (work_of(other->op) != work_of(node.op) || !reads_all(*other)) continue;
    const StoredNode* end = end_of_expansion(node, other);
    const int found = likeness(*this, node, *other);
    if (tensor_for(end->outputs.front()) == nullptr && found > best_likeness)
      std::tie(best, best_likeness) = std::pair(end, found);
  }
  if (best == nullptr) return;
  for (std::size_t i = 0; i < std::min(node.outputs.size(), best->outputs.size()); ++i)
    link(node.outputs[i], best->outputs[i]);
  move_past_folded_nodes(node.outputs.front());
}

// An integer product is followed by its scaling, and a bias may have become a node of its own.
const StoredNode* TensorMatch::end_of_expansion(const StoredNode& original,
                                                const StoredNode* first) const {
  const StoredNode* last = first;
  const auto take = [&](std::string_view op) {
    const auto users = forms.users_of(last->outputs.front());
    if (users.size() == 1 && work_of(users.front()->op) == op) last = users.front();
  };
  const bool is_bare_product = first->op.ends_with("Integer");
  if (is_bare_product) {
    take("Cast");
    take("Mul");
  }
  const bool has_bias = is_one_of(original.op, "Conv Gemm") && original.inputs.size() > 2;
  if (has_bias && (is_bare_product || contains(first->op, "MatMul"))) take("Add");
  return last;
}

// A quantiser drops a Relu if the quantised range clips anyway. Its input may keep its name.
void TensorMatch::move_past_folded_nodes(std::string tensor) {
  while (root_for(tensor) != nullptr && !reference.is_output(tensor)) {
    const auto readers = reference.readers_of(tensor);
    if (readers.size() != 1 || !is_foldable(*readers.front())) return;
    const StoredNode& next = *readers.front();
    const std::string root = *root_for(tensor);
    const auto users = forms.users_of(root);
    if (root_for(next.outputs.front()) != nullptr ||
        std::ranges::any_of(users, [&](const StoredNode* user) { return user->op == next.op; })) {
      return;
    }
    unlink(tensor);
    tensor = next.outputs.front();
    link(tensor, root);
  }
}

// Two exports can give one name to unlike tensors. A true pair is made from a common tensor, and
// from none that the reference makes later.
bool TensorMatch::drop_contradictions() {
  bool has_dropped = false;
  for (const StoredNode& node : reference.nodes) {
    for (const std::string& tensor : node.outputs) {
      if (root_for(tensor) == nullptr || reference.is_output(tensor)) continue;
      const Words ours = reference_region(tensor).inputs;
      const Words theirs = candidate_region(tensor).inputs;
      const bool is_in_order = std::ranges::all_of(theirs, [&](const std::string& input) {
        return reference.maker_of(input) == nullptr || reference.maker_of(input) < &node;
      });
      if (is_in_order && std::ranges::find_first_of(ours, theirs) != ours.end()) continue;
      unlink(tensor);
      has_dropped = true;
    }
  }
  return has_dropped;
}

}  // namespace ort_runner
