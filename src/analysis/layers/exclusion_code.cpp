#include <fmt/ranges.h>

#include "analysis/layers/cure_results.hpp"

namespace ort_runner {
namespace {

std::string python_name_list(const Words& names) {
  Words quoted;
  for (const std::string& name : names) {
    std::string& text = quoted.emplace_back("\"");
    for (const char c : name) {
      if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
        text += fmt::format("\\x{:02x}", static_cast<int>(c));
        continue;
      }
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
    text += '"';
  }
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string quantiser_call(ConversionFormat format, const std::string& list) {
  switch (format) {
    case ConversionFormat::kQdq:
      return fmt::format("quantize_static(model, output, reader, nodes_to_exclude={})", list);
    case ConversionFormat::kOperator:
      return fmt::format(
          "quantize_static(model, output, reader, quant_format=QuantFormat.QOperator, "
          "nodes_to_exclude={})",
          list);
    case ConversionFormat::kDynamic:
      return fmt::format("quantize_dynamic(model, output, nodes_to_exclude={})", list);
    default:
      return fmt::format(
          "quantizer = MatMulNBitsQuantizer(model, nodes_to_exclude={}); quantizer.process(); "
          "quantizer.model.save_model_to_file(output)",
          list);
  }
}

}  // namespace

std::string exclusion_code(const Conversion& conversion, const std::vector<std::size_t>& units) {
  if (conversion.format == ConversionFormat::kOther) return "";
  Words quantised;
  Words halved;
  Words lines;
  bool keeps_io_types = !conversion.has_float16_ports;
  std::vector<ConvertedUnit> listed;
  listed.reserve(units.size() + 1);
  for (const std::size_t index : units) listed.push_back(conversion.units[index]);
  if (!units.empty()) listed.push_back(conversion.spared);
  for (const ConvertedUnit& unit : listed) {
    const bool is_halved = unit.is_only_float16 || conversion.format == ConversionFormat::kFloat16;
    Words& list = is_halved ? halved : quantised;
    for (const std::string& name : unit.nodes_as_told) {
      if (std::ranges::count(list, name) == 0) list.push_back(name);
    }
    keeps_io_types |= unit.makes_output;
    if (unit.has_unnamed_node && lines.empty())
      lines.emplace_back("for node in model.graph.node: node.name = node.name or node.output[0]");
  }
  if (!quantised.empty()) {
    // MatMulNBitsQuantizer goes into subgraphs unasked.
    const bool must_ask = conversion.has_branches && conversion.format != ConversionFormat::kNBits;
    lines.push_back(quantiser_call(
        conversion.format, python_name_list(quantised) +
                               (must_ask ? R"(, extra_options={"EnableSubgraph": True})" : "")));
  }
  // The bare function of that name still rounds to float16 between two nodes on its list.
  if (!halved.empty()) {
    lines.push_back(fmt::format(
        "half = OnnxModel(model); half.convert_float_to_float16(use_symbolic_shape_infer=False, "
        "keep_io_types={}, node_block_list={}); half.save_model_to_file(output)",
        keeps_io_types ? "True" : "False", python_name_list(halved)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace ort_runner
