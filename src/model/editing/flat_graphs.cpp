#include "model/editing/flat_graphs.hpp"

#include <ranges>

namespace ort_runner {

FlatGraphs::FlatGraphs(const std::string& path) : whole_(path) {
  if (whole_.fork() == nullptr) return;
  branches_.emplace_back(path, "else_branch");
  branches_.emplace_back(path, "then_branch");
}

std::string FlatGraphs::rewritten(WeightFile& weights, const Write& write,
                                  std::vector<const StoredModel*> others) const {
  others.push_back(&whole_);
  ModelWriter main(weights, others);
  for (const StoredModel::Port& input : whole_.inputs) main.add_input(input);
  if (branches_.empty()) {
    write(0, main);
    return main.bytes();
  }
  ModelWriter if_false(weights, others);
  ModelWriter if_true(weights, others);
  write(0, if_false);
  write(1, if_true);
  main.add_fork(copy_condition(main), std::move(if_false), std::move(if_true));
  return main.bytes();
}

// Under names of its own, since a branch may not make a name again.
std::string FlatGraphs::copy_condition(ModelWriter& writer) const {
  const auto renamed = [&](const std::string& name) {
    const bool is_input = whole_.maker_of(name) == nullptr && !whole_.constants.contains(name);
    return is_input ? name : "$fork/" + name;
  };
  const std::string& condition = whole_.fork()->inputs.front();
  std::unordered_set<std::string> needed{condition};
  for (const StoredNode& node : std::views::reverse(whole_.nodes)) {
    const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    for (const std::string& name : node.reads()) needed.insert(name);
    writer.copy_node(whole_, node, renamed, renamed);
  }
  for (const std::string& name : needed) {
    if (whole_.constants.contains(name)) writer.copy_constant(whole_, name, renamed(name));
  }
  return renamed(condition);
}

}  // namespace ort_runner
