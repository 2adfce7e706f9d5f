#include "render/suite/suite_sections.hpp"

#include "analysis/suite/baseline.hpp"
#include "render/sections/case_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// Each once, with the benchmarks that it is about.
void add_changed_settings(const Benchmarks& benchmarks, Section& section) {
  constexpr std::size_t kWidestValue = 40;
  std::map<std::pair<std::string, std::string>, Words> names;
  for (const Benchmark& benchmark : benchmarks) {
    std::vector<Change> changes = benchmark.case_changes;
    if (benchmark.change) changes.push_back(*benchmark.change);
    for (const Change& change : changes) {
      for (const auto& [setting, values] : change.differences) {
        const auto text = [&](const SettingValue& value) {
          return shortened(printable(value.text()), kWidestValue);
        };
        Words& own = names[{setting, text(values.at(0)) + " is now " + text(values.at(1))}];
        if (own.empty() || own.back() != benchmark.name) own.push_back(benchmark.name);
      }
    }
  }
  for (const auto& [change, own] : names) {
    section.field(change.first,
                  change.second + (own.size() < benchmarks.size() ? " in " + list_text(own) : ""));
  }
}

Section baseline_section(const Suite& suite) {
  if (!suite.baseline || !suite.baseline->created_at) return {};
  const auto& [path, created_at, added, gone] = *suite.baseline;
  Section section{"baseline"};
  section.field("report", fmt::format("{}, of {}", path, *created_at));
  if (!added.empty()) section.field("added", joined(added, ", "));
  if (!gone.empty()) section.field("gone", joined(gone, ", "));
  add_changed_settings(suite.benchmarks, section);
  return section;
}

}  // namespace

Document suite_document(const Suite& suite, Medium medium) {
  Section table = benchmarks_section(suite.benchmarks, medium);
  if (!suite.not_run.empty()) table.alert("not run", joined(suite.not_run, ", "));
  return {std::move(table), baseline_section(suite)};
}

Section suite_gates_section(const Outcome& outcome, Medium medium) {
  if (medium != Medium::kTerminal) return gates_section(outcome);
  Outcome notable;
  std::size_t passed = 0;
  std::map<std::string, Words> skipped;
  for (const Gate& gate : outcome.gates) {
    if (gate.outcome == GateOutcome::kPassed) {
      ++passed;
    } else if (gate.outcome == GateOutcome::kSkipped && contains(gate.message, kNoBaseline)) {
      Words& names = skipped[gate.flag];
      if (names.empty() || names.back() != gate.label) names.push_back(gate.label.value_or(""));
    } else {
      notable.gates.push_back(gate);
    }
  }
  Section section = gates_section(notable);
  for (const auto& [flag, names] : skipped)
    section.alert("skipped",
                  fmt::format("{}: there is no baseline for {}", flag, list_text(names)));
  if (passed > 0) section.field("passed", count_text(passed, "gate"));
  return section;
}

}  // namespace ort_runner
