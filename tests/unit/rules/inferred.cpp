#include "unit/rules/inferred.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

namespace ort_runner::test {
namespace {

std::string quantities_text(const Quantities& all) {
  Words words;
  for (const Quantity& one : all)
    words.push_back(one.is_known() ? fmt::format("{}", one.value) : "?");
  return fmt::format("[{}]", fmt::join(words, ", "));
}

}  // namespace

Inferred::Inferred(const GraphBuilder& built) : model_(built.model()), inference_(*model_.graph) {
  std::int32_t slot = 0;
  for (const auto& [name, type] : model_.inputs) {
    Facts known{.shape = Quantities(),
                .is_integer = element_kind(type.element) != ElementKind::kFloat,
                .is_text = type.element == ElementType::kString,
                .from_values = true};
    for (const Axis& axis : type.axes.value()) {
      Quantity& size = known.shape->emplace_back();
      if (!axis.is_open()) size.value = static_cast<double>(axis.size);
      const std::size_t equals = axis.name.find('=');
      if (equals == std::string::npos) continue;
      size = {std::stod(axis.name.substr(equals + 1)), std::uint64_t{1} << slot, slot};
      ++slot;
    }
    inference_.set_input(value(name), std::move(known));
  }
  inference_.run();
}

ValueId Inferred::value(const std::string& name) const {
  if (graph().inputs.contains(name)) return graph().inputs.at(name);
  if (graph().outputs.contains(name)) return graph().outputs.at(name);
  for (const Node& node : graph().nodes) {
    if (node.name == name && !node.op.starts_with('$')) return node.outputs.at(0);
  }
  throw std::logic_error("the graph has no value " + name);
}

std::string Inferred::shape(const std::string& name) const {
  const auto& sizes = facts(name).shape;
  return sizes ? quantities_text(*sizes) : "unknown";
}

std::string Inferred::elements(const std::string& name) const {
  return quantities_text(facts(name).elements);
}

std::string Inferred::conflict() {
  const auto first = inference_.run([](const Conflict&) { return true; });
  return first ? conflict_text(graph(), *first) : "";
}

GraphBuilder one_node(std::string_view op, const std::vector<Given>& operands,
                      const std::vector<Attribute>& attributes, std::size_t results) {
  GraphBuilder g;
  Words inputs;
  for (const Given& operand : operands) {
    if (const auto* list = std::get_if<Shape>(&operand)) {
      inputs.push_back(g.integers(*list));
    } else if (const std::string_view axes = std::get<const char*>(operand); axes == "-") {
      inputs.emplace_back();
    } else {
      inputs.push_back(g.input(fmt::format("in{}", inputs.size()), ElementType::kFloat32, axes));
    }
  }
  const Words made = g.node_with_outputs(results, op, inputs, attributes);
  for (std::size_t i = 0; i < results; ++i) g.output(fmt::format("out{}", i), made[i]);
  return g;
}

}  // namespace ort_runner::test
