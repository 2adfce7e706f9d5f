#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/result.hpp"

// The sections about the cases of a comparison, and those that a plain run shares with them.
namespace ort_runner {

struct NamedCase {
  std::string name;  // its label, or its number where the labels are too long
  const ComparedCase& compared;
  const Run& run;
};
using NamedCases = std::vector<NamedCase>;

// In words that suit the objective, and marked if the outputs do not match.
std::string verdict_text(const ComparedCase& one, Objective objective);

// The figure that tune made smallest, where the table of cases lacks it.
Section objective_section(const NamedCases& cases, Objective objective, const TimeScale& time);
Section differences_section(const NamedCases& cases, const std::vector<Difference>& differences);
// For cases that were paced, or called from several threads.
Section calls_section(const NamedCases& cases, const TimeScale& time);
Section sweep_section(const Sweep& sweep, const TimeScale& time, Medium medium);
Section operator_difference_section(const NamedCases& cases, const OperatorDifferences& difference,
                                    const TimeScale& time, Medium medium);

// Everything but the conclusion, the warnings, the error and the gates, which come before it.
Document comparison_document(const Comparison& comparison, Kind kind, Medium medium);

// These two are empty unless the comparison is that of `optimize`.
Section choice_section(const Comparison& comparison);
Section frontier_section(const Comparison& comparison, Medium medium);

// For a comparison's page.
Figure ratio_figure(const std::vector<ComparedCase>& cases, Objective objective);

// Latency over time, and the distributions.
void add_case_charts(const std::vector<ComparedCase>& cases, const TimeScale& scale,
                     Document& document);

// Whether each case's outputs match, on what data, and how far the furthest is off.
Section outputs_section(const NamedCases& cases);

// Each gate under its outcome.
Section gates_section(const Outcome& outcome);

// The same on one line. In a comparison, `label` chooses the case.
std::string gates_text(const Outcome& outcome, const std::optional<std::string>& label);

Section shape_ratios_section(const NamedCase& rival);

// How much memory a run needed, and when.
struct Peak {
  std::uint64_t bytes = 0;
  std::string_view when;  // "while loading"
};

// The largest need, where it is clearly above the model's own share.
std::optional<Peak> notable_peak(const Memory& memory);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_memory(const Memory& memory, Medium medium, Section& section);

Section memory_of_cases_section(const NamedCases& cases, Medium medium);

inline std::string moved_cores_note(bool is_of_one_thread) {
  return std::string("the virtual machine's CPUs lay further apart in one run, so ") +
         (is_of_one_thread ? "times on one thread narrow the ratio" : "the interval is wide");
}

}  // namespace ort_runner
