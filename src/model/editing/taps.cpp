#include "model/editing/taps.hpp"

namespace ort_runner {

TapWriter::TapWriter(ModelWriter& writer, ElementType type, std::size_t graph)
    : writer_(writer), type_(type), one_axis_(writer.add_integers("$flat", {-1})) {
  figures_.push_back(flat(writer.add_integers("$graph", {static_cast<std::int64_t>(graph)})));
}

std::string TapWriter::flat(const std::string& tensor) {
  return node("Reshape", {node("Cast", {tensor}, ModelWriter::cast_to(type_)), one_axis_});
}

std::string TapWriter::node(std::string_view op, Words inputs, std::string_view attributes) {
  return writer_.add_node(op, std::move(inputs), fmt::format("$tap/{}", made_++), attributes);
}

void TapWriter::add_sum_of_squares(const std::string& values) {
  figures_.push_back(node("ReduceSumSquare", {values}));
}

void TapWriter::add_peak(const std::string& values) {
  figures_.push_back(node("ReduceMax", {node("Abs", {values})}));
}

void TapWriter::finish() {
  writer_.add_node("Concat", figures_, kTapOutput, ModelWriter::integer_attribute("axis", 0));
  writer_.add_output(kTapOutput, type_);
}

}  // namespace ort_runner
