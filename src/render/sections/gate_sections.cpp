#include "render/sections/case_sections.hpp"

#include "render/units.hpp"

namespace ort_runner {

Section gates_section(const Outcome& outcome) {
  Section section{"gates"};
  for (const Gate& gate : outcome.gates) {
    section.field(
        name_of(gate.outcome), gate.text(),
        gate.outcome == GateOutcome::kPassed ? Field::Style::kPlain : Field::Style::kAlert);
  }
  return section;
}

std::string gates_text(const Outcome& outcome, const std::optional<std::string>& label) {
  Words parts;
  for (const Gate& gate : outcome.gates) {
    if (gate.label == label)
      parts.push_back(fmt::format("{}: {}", name_of(gate.outcome), gate.text()));
  }
  return joined(parts, " | ");
}

Section shape_ratios_section(const NamedCase& rival) {
  if (rival.compared.shape_ratios.empty()) return {};
  Table table{{{"", "ratio", "95% interval", "verdict"}}};
  for (const ShapeRatio& one : rival.compared.shape_ratios)
    table.rows.push_back(
        {one.shape, ratio_text(one.ratio), interval_cell(one), name_of(one.verdict)});
  return {"ratios by shape of " + rival.name, {std::move(table)}};
}

}  // namespace ort_runner
