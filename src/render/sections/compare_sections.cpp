#include "render/sections/case_sections.hpp"

#include <set>

#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// A scale goes by the smallest value, so that none is rounded to nothing.
std::optional<double> least_of(const NamedCases& cases, const auto& time_of) {
  std::optional<double> least;
  for (const NamedCase& one : cases) {
    if (const auto ms = time_of(one.run)) least = std::min(least.value_or(*ms), *ms);
  }
  return least;
}

TimeScale latency_scale_of(const NamedCases& cases) {
  return TimeScale(least_of(cases, least_p50_ms));
}

TimeScale load_scale_of(const NamedCases& cases) {
  return TimeScale(
      least_of(cases, [](const Run& run) { return run.cold_start.median.first_result_ms; }));
}

Table cases_table(const NamedCases& cases, Objective objective) {
  const TimeScale time = latency_scale_of(cases);
  const TimeScale load = load_scale_of(cases).fitted_to(least_of(cases, median_load_ms));
  Table table{{{"", "p50", "p99", "load", "memory", "ratio", "95%", "verdict"},
               {"", time.unit(), time.unit(), load.unit(), "MiB", "", "interval"}},
              1,
              2};
  for (const auto& [name, one, run] : cases) {
    if (one.has_failed()) {
      table.rows.push_back({name, "-", "-", "-", "-", "-", "-", "failed"});
      continue;
    }
    table.rows.push_back(
        {name, time.number(one.p50_ms), time.number(one.p99_ms), load.number(median_load_ms(run)),
         mebibytes(run.memory.model_bytes()), text_or(one.ratio, ratio_text),
         &run != &cases.front().run ? interval_cell(one) : "", verdict_text(one, objective)});
  }
  return table;
}

// Also says what the cases are called: by their labels, or by number where those are too long.
Section table_section(const Comparison& comparison, Kind kind, Medium medium, NamedCases& cases) {
  const Objective objective = comparison.judging.objective;
  std::size_t processes = 1;
  for (const ComparedCase& one : comparison.cases) {
    processes = std::max(processes, one.run.processes.size());
    cases.push_back({one.label, one, one.run});
  }
  Section section{fmt::format("{} (up to {} fresh process{} each)",
                              kind == Kind::kTune ? "confirmation" : "compare", processes,
                              processes == 1 ? "" : "es")};
  if (medium == Medium::kTerminal && !fits_terminal(cases_table(cases, objective))) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::string number = fmt::format("#{}", i + 1);
      section.field(number, std::exchange(cases[i].name, number));
    }
  }
  if (medium == Medium::kPage && cases.size() > 1)
    section.add(ratio_figure(comparison.cases, objective));
  section.add(cases_table(cases, objective));
  const Run& baseline = cases.at(0).run;
  if ((!baseline.shapes.empty() || !baseline.input_plan.sets.empty()) &&
      objective == Objective::kLatency) {
    section.field("ratio", fmt::format("of the mean of the {0}' own p50s; the columns pool all {0}",
                                       baseline.shapes.empty() ? "data sets" : "shapes"));
  }
  for (const auto& [name, one, run] : cases) {
    if (one.is_of_cpu_time == true)
      section.field(name, "its ratio is of CPU time, since the machine was busy");
    if (one.is_of_one_thread.has_value())
      section.field(name, moved_cores_note(one.is_of_one_thread == true));
    if (one.has_failed()) section.alert(name, failure_text(run.outcome.error.value()));
  }
  return section;
}

Section trials_section(const Comparison& comparison) {
  if (!comparison.trials) return {};
  Section section{fmt::format("search ({}; rough ratios to the defaults)",
                              name_of(comparison.judging.objective))};
  for (const auto& [flags, processes, ratio, outcome] : *comparison.trials) {
    section.field(text_or(ratio, ratio_text),
                  joined(flags, " ") + (outcome == "dropped" ? "" : " (" + outcome + ")"));
  }
  return section;
}

// Against the first case that the same provider loaded without the help of a compiled model.
void add_saving(const NamedCase& compiled, const NamedCases& cases, Section& section) {
  const auto& after = compiled.run.cold_start.median.session_creation_ms;
  const auto plain = std::ranges::find_if(cases, [&](const NamedCase& one) {
    return !one.run.model.compiled_for && one.run.cold_start.median.session_creation_ms &&
           one.run.config.asked.session.provider == compiled.run.config.asked.session.provider;
  });
  if (!after || plain == cases.end()) return;
  const double before = plain->run.cold_start.median.session_creation_ms.value();
  const TimeScale scale = load_scale_of(cases);
  section.field(
      compiled.name,
      fmt::format("is compiled, and loads in {} against {}: it {} {} at each start",
                  scale.text(after), scale.text(before), before >= *after ? "saves" : "loses",
                  scale.text(std::abs(before - *after))));
}

// Where --repeat asked for a distribution, or where a model was compiled to shorten it.
Section cold_starts_section(const NamedCases& cases) {
  const auto is_compiled = [](const NamedCase& one) {
    return one.run.model.compiled_for.has_value();
  };
  if (cases.at(0).run.config.asked.schedule.processes < 3 &&
      std::ranges::none_of(cases, is_compiled)) {
    return {};
  }
  const TimeScale scale = load_scale_of(cases);
  const auto total = [&](const ColdStartSteps& steps) {
    return scale.number(steps.first_result_ms);
  };
  Table table{{{"", "fastest", "median", "slowest"}}};
  for (const NamedCase& one : cases) {
    const auto& [middle, fastest, slowest] = one.run.cold_start;
    table.rows.push_back(
        {one.name, text_or(fastest, total), total(middle), text_or(slowest, total)});
  }
  Section section{fmt::format("cold start ({} to the first result)", scale.unit()),
                  {std::move(table)}};
  for (const NamedCase& one : cases) {
    if (is_compiled(one)) add_saving(one, cases, section);
  }
  return section;
}

// Only a slower case gets advice. Advice about a model's weights is given once, whatever the
// verdict.
Section advice_section(const NamedCases& cases) {
  Section section{"advice"};
  std::set<std::pair<std::string, std::string>> given;
  for (const auto& [name, one, run] : cases) {
    for (const Advice& advice : run.advice) {
      const bool is_about_weights = advice.code == "slow_int4" || advice.code == "denormal_weights";
      if (is_about_weights ? given.emplace(run.model.file.path, advice.code).second
                           : one.verdict == Verdict::kSlower) {
        add_advice(advice, name, section);
      }
    }
  }
  return section;
}

void add_best(const Best& best, Document& document) {
  if (best.flags.empty()) return;
  document.push_back({"flags", {Code{joined(best.flags, " ")}}});
  document.push_back({"C++", {Code{std::string(trim(best.code.cpp))}}});
  document.push_back({"Python", {Code{std::string(trim(best.code.python))}}});
  document.push_back({"Java", {Code{std::string(trim(best.code.java))}}});
}

Section data_section(const NamedCases& cases) {
  Section section{"data"};
  const Run& first = cases.at(0).run;
  for (const Field& field : data_fields(first)) section.add(field);
  for (const auto& [name, one, run] : cases) {
    if (!run.data || !first.data || run.data->preparation == first.data->preparation) continue;
    section.field("for " + name, run.data->preparation.value_or(""));
  }
  return section;
}

}  // namespace

Document comparison_document(const Comparison& comparison, Kind kind, Medium medium) {
  NamedCases cases;
  Document document;
  if (medium == Medium::kTerminal) document.push_back(trials_section(comparison));
  document.push_back(choice_section(comparison));
  document.push_back(table_section(comparison, kind, medium, cases));
  const TimeScale time = latency_scale_of(cases);
  document.push_back(objective_section(cases, comparison.judging.objective, time));
  for (const NamedCase& one : cases) document.push_back(shape_ratios_section(one));
  document.push_back(generation_of_cases_section(cases));
  document.push_back(real_time_of_cases_section(cases));
  document.push_back(calls_section(cases, time));
  document.push_back(cold_starts_section(cases));
  Section endurance{"sustained"};
  for (const auto& [name, one, run] : cases) {
    document.emplace_back(shapes_section(run, time)).title += " of " + name;
    if (run.endurance) endurance.field(name, endurance_text(run, time));
  }
  document.push_back(std::move(endurance));
  document.push_back(data_section(cases));
  if (!comparison.choice || !comparison.choice->budget) document.push_back(outputs_section(cases));
  document.push_back(frontier_section(comparison, medium));
  if (kind == Kind::kCompare)
    document.push_back(differences_section(cases, comparison.differences));
  if (comparison.best) add_best(*comparison.best, document);
  for (const Sweep& sweep : comparison.sweeps)
    document.push_back(sweep_section(sweep, time, medium));
  if (medium == Medium::kPage) add_case_charts(comparison.cases, time, document);
  document.push_back(memory_of_cases_section(cases, medium));
  for (const OperatorDifferences& difference : comparison.operator_differences) {
    document.push_back(operator_difference_section(cases, difference, time, medium));
  }
  document.push_back(advice_section(cases));
  if (medium == Medium::kTerminal) return document;
  document.push_back(trials_section(comparison));
  document.emplace_back(conditions_section(cases.at(0).run.conditions, time)).title +=
      " of the baseline";
  return document;
}

}  // namespace ort_runner
