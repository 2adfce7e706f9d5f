#include "model/conversion/forms.hpp"

#include <algorithm>

#include "model/editing/output_types.hpp"

namespace ort_runner {
namespace {

bool may_be_quantised(ElementType type) {
  return type != ElementType::kBool && !is_real(type) && element_bits(type) > 0 &&
         element_bits(type) <= 16;
}

}  // namespace

Forms::Forms(const StoredModel& candidate, const StoredModel& reference) : model_(candidate) {
  for (const StoredNode& node : candidate.nodes) {
    if (node.inputs.empty() || !candidate.varies(node.inputs.front())) continue;
    const std::string& from = node.inputs.front();
    const std::string& to = node.outputs.front();
    const bool casts =
        node.op == "Cast" && is_real(candidate.type_of(from)) && is_real(candidate.type_of(to));
    if (!casts && !quantises(node) && !dequantises(node) && node.op != "DynamicQuantizeLinear")
      continue;
    const StoredNode* original = reference.maker_of(to);
    if (original != nullptr && original->op == node.op && original->name == node.name) continue;
    changers_.insert(&node);
    const std::string root = root_of(from);
    roots_[to] = root;
    derived_[root].push_back(to);
  }
  find_quantisations();
}

// Whoever reads quantised numbers has their scale and zero point as its next inputs. A node such as
// MaxPool has neither, and leaves them as they are.
void Forms::find_quantisations() {
  for (auto node = model_.nodes.rbegin(); node != model_.nodes.rend(); ++node) {
    const Words& inputs = node->inputs;
    const bool is_told = dequantises(*node) || is_integer_operator(*node);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!model_.varies(inputs[i]) || !may_be_quantised(model_.type_of(inputs[i]))) continue;
      if (is_told && i + 1 < inputs.size() && is_real(model_.type_of(inputs[i + 1]))) {
        Words found{inputs[i + 1]};
        if (i + 2 < inputs.size()) found.push_back(inputs[i + 2]);
        quantisations_[inputs[i]] = std::move(found);
      } else if (Words kept = quantisation_of(node->outputs.front()); !is_told && !kept.empty()) {
        quantisations_.emplace(inputs[i], std::move(kept));
      }
    }
  }
}

std::string Forms::root_of(const std::string& tensor) const {
  const auto found = roots_.find(tensor);
  return found == roots_.end() ? tensor : found->second;
}

Words Forms::of(const std::string& root) const {
  const auto found = derived_.find(root);
  Words forms = found == derived_.end() ? Words() : found->second;
  forms.insert(forms.begin(), root);
  return forms;
}

std::vector<const StoredNode*> Forms::users_of(const std::string& root) const {
  std::vector<const StoredNode*> users;
  for (const std::string& form : of(root)) {
    std::ranges::copy_if(model_.readers_of(form), std::back_inserter(users),
                         [&](const StoredNode* node) { return !only_changes_form(*node); });
  }
  std::ranges::sort(users);
  users.erase(std::ranges::unique(users).begin(), users.end());
  return users;
}

Words Forms::quantisation_of(const std::string& root) const {
  const auto found = quantisations_.find(root);
  return found == quantisations_.end() ? Words() : found->second;
}

}  // namespace ort_runner
