#include "model/conversion/overflow.hpp"

#include <algorithm>

#include "model/editing/taps.hpp"

namespace ort_runner {
namespace {

bool only_passes_values_on(const StoredModel& graph, const StoredNode& node) {
  if (node.op == "Cast") return graph.type_of(node.inputs.front()) == ElementType::kFloat16;
  return is_one_of(node.op,
                   "Reshape Transpose Squeeze Unsqueeze Flatten Identity Expand Tile Slice Split "
                   "Gather Concat Pad Where Relu Clip MaxPool Resize Neg Abs");
}

void copy_graph(const StoredModel& graph, const std::set<std::string>& overflowing,
                ModelWriter& writer) {
  for (const auto& [name, tensor] : graph.constants) {
    if (!graph.readers_of(name).empty() || graph.is_output(name))
      writer.copy_constant(graph, name, name);
  }
  for (const StoredNode& node : graph.nodes) {
    writer.copy_node(graph, node, std::identity(), [&](const std::string& output) {
      if (!overflowing.contains(output)) return output;
      add_true_overflow(writer, "$wide/" + output, output);
      return "$wide/" + output;
    });
  }
  for (const StoredModel::Port& output : graph.outputs) writer.add_output(output);
}

}  // namespace

Words results_that_can_overflow(const StoredModel& graph) {
  Words results;
  for (const StoredNode& node : graph.nodes) {
    if (!graph.varies(node) || only_passes_values_on(graph, node) ||
        is_one_of(node.op, "Softmax Sigmoid Tanh Erf Sin Cos"))
      continue;
    // A further output is a cache or a statistic, whose type may not be the first one's.
    const std::string& result = node.outputs.front();
    if (graph.type_of(result) == ElementType::kFloat16) results.push_back(result);
  }
  return results;
}

std::string model_with_peaks(const FlatGraphs& model, std::size_t first_graph,
                             WeightFile& weights) {
  return model.rewritten(weights, [&](std::size_t graph, ModelWriter& writer) {
    copy_graph(model[graph], {}, writer);
    TapWriter taps(writer, ElementType::kFloat32, first_graph + graph);
    for (const std::string& result : results_that_can_overflow(model[graph]))
      taps.add_peak(taps.flat(result));
    taps.finish();
  });
}

std::string model_with_true_overflow(const FlatGraphs& model, const std::set<std::string>& tensors,
                                     WeightFile& weights) {
  return model.rewritten(weights, [&](std::size_t graph, ModelWriter& writer) {
    copy_graph(model[graph], tensors, writer);
  });
}

// A runtime drops a Cast that it can do without, but not a division by zero.
void add_true_overflow(ModelWriter& writer, const std::string& from, const std::string& to) {
  int made = 0;
  const auto next_name = [&] { return fmt::format("$overflow/{}/{}", made++, to); };
  const auto add = [&](std::string_view op, Words inputs, std::string_view attributes = "") {
    return writer.add_node(op, std::move(inputs), next_name(), attributes);
  };
  const auto as_float = [&](const std::string& name) {
    return add("Cast", {name}, ModelWriter::cast_to(ElementType::kFloat32));
  };
  const std::string wide = as_float(from);
  const std::string limit =
      as_float(add("Squeeze", {writer.add_integers(next_name(), {kFloat16Overflow})}));
  const std::string fits = as_float(add("Less", {add("Abs", {wide}), limit}));
  writer.add_node("Cast", {add("Div", {wide, fits})}, to,
                  ModelWriter::cast_to(ElementType::kFloat16));
}

Words nodes_around(const FlatGraphs& model, std::set<std::string> tensors) {
  const auto is_listed = [&](const std::string& name) { return tensors.contains(name); };
  Words nodes;
  for (std::size_t graph = 0; graph < model.size(); ++graph) {
    for (const StoredNode& node : model[graph].nodes) {
      const bool reads_one = std::ranges::any_of(node.reads(), is_listed);
      if (reads_one && only_passes_values_on(model[graph], node))
        tensors.insert(node.outputs.begin(), node.outputs.end());
      if (!reads_one && std::ranges::none_of(node.outputs, is_listed)) continue;
      if (node.op != "Cast" && std::ranges::count(nodes, node.label()) == 0)
        nodes.push_back(node.label());
    }
  }
  return nodes;
}

}  // namespace ort_runner
