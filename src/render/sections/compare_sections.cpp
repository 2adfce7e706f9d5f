#include "render/sections/compare_sections.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/limits.hpp"
#include "render/sections/case_charts.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/explanation_sections.hpp"
#include "render/sections/timing_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// By the smallest value, so that none is rounded to nothing.
template <class Figure>
TimeScale scale_of(const Json& cases, const Figure& figure) {
  std::optional<double> least;
  for (const Json& one_case : cases) {
    const Json value = figure(one_case);
    if (value.is_number()) {
      least = std::min(least.value_or(value.get<double>()), value.get<double>());
    }
  }
  return TimeScale(least.value_or(1));
}

std::string ratio_or_none(const Json& ratio) { return ratio.is_null() ? "n/a" : ratio_text(ratio); }

Table cases_table(const Json& report, const Row& names) {
  const Json& cases = report.at("cases");
  const TimeScale time = scale_of(cases, [](const Json& c) { return c.at("p50_ms"); });
  const TimeScale load = scale_of(cases, median_load_ms);
  Table table{{{"", "p50", "p99", "load", "memory", "ratio", "95%", "verdict"},
               {"", time.unit(), time.unit(), load.unit(), "MiB", "", "interval"}},
              1,
              2};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& c = cases.at(i);
    if (c.at("status") == "failed") {
      table.rows.push_back({names[i], "-", "-", "-", "-", "-", "-", "failed"});
      continue;
    }
    const bool has_interval = i > 0 && c.at("ratio_low").is_number();
    table.rows.push_back(
        {names[i], time.number(c.at("p50_ms")), time.number(c.at("p99_ms")),
         load.number(median_load_ms(c)), mebibytes(model_bytes(c)), ratio_or_none(c.at("ratio")),
         has_interval ? ratio_text(c.at("ratio_low")) + "-" + ratio_text(c.at("ratio_high")) : "",
         verdict_text(c, report)});
  }
  return table;
}

// Also says what the cases are called: by their labels, or by number where those are too long.
Section table_section(const Json& report, Medium medium, Row& names) {
  const Json& cases = report.at("cases");
  std::size_t processes = 1;
  for (const Json& one_case : cases) {
    processes = std::max(processes, list_at(one_case, "processes").size());
    names.push_back(one_case.at("label"));
  }
  Section section{fmt::format("{} (up to {} fresh process{} each)",
                              report.at("kind") == "tune" ? "confirmation" : "compare", processes,
                              processes == 1 ? "" : "es")};
  if (medium == Medium::kTerminal && !fits_terminal(cases_table(report, names))) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string number = fmt::format("#{}", i + 1);
      section.field(number, std::exchange(names[i], number));
    }
  }
  if (medium == Medium::kPage && cases.size() > 1) section.add(ratio_figure(report));
  section.add(cases_table(report, names));
  if (!list_at(cases.at(0), "shapes").empty() &&
      report.at("comparison").at("objective") == "latency") {
    section.field("ratio", "of the mean of the shapes' own p50s; the columns pool all shapes");
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases.at(i).at("status") != "failed") continue;
    const Json& error = cases.at(i).at("error");
    section.alert(names[i], fmt::format("failed in the phase {}: {}", string_at(error, "phase"),
                                        one_line(string_at(error, "message"))));
  }
  return section;
}

Section trials_section(const Json& report) {
  Section section{fmt::format("search ({}; rough ratios to the defaults)",
                              string_at(report.at("comparison"), "objective"))};
  for (const Json& trial : list_at(report, "trials")) {
    const std::string outcome = trial.at("outcome");
    section.field(ratio_or_none(trial.at("ratio")),
                  fmt::format("{}{}", fmt::join(trial.at("flags").get<Row>(), " "),
                              outcome == "dropped" ? "" : " (" + outcome + ")"));
  }
  return section;
}

// Where --repeat asked for a distribution, or where a model was compiled to shorten it.
Section cold_starts_section(const Json& cases, const Row& names) {
  const auto first_result = [](const Json& one_case, const char* which) {
    return value_at(one_case, fmt::format("/cold_start{}/first_result_ms", which));
  };
  const auto is_compiled = [](const Json& c) { return c.at("model").contains("compiled_for"); };
  if (optional_at(cases.at(0).at("config"), "repeat") < 3 &&
      std::ranges::none_of(cases, is_compiled)) {
    return {};
  }
  const TimeScale scale = scale_of(cases, [&](const Json& c) { return first_result(c, ""); });
  Table table{{{"", "fastest", "median", "slowest"}}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Row& row = table.rows.emplace_back(Row{names[i]});
    for (const char* which : {"/fastest", "", "/slowest"}) {
      row.push_back(scale.number(first_result(cases.at(i), which)));
    }
  }
  Section section{fmt::format("cold start ({} to the first result)", scale.unit()),
                  {std::move(table)}};
  const Json before = value_at(cases.at(0), "/cold_start/session_creation_ms");
  for (std::size_t i = 1; i < cases.size() && before.is_number(); ++i) {
    const Json after = value_at(cases.at(i), "/cold_start/session_creation_ms");
    if (!is_compiled(cases.at(i)) || is_compiled(cases.at(0)) || after.is_null()) continue;
    const double saved = before.get<double>() - after.get<double>();
    section.field(names[i],
                  fmt::format("is compiled, and loads in {} against {}: it {} {} at each start",
                              duration_text(after), duration_text(before),
                              saved >= 0 ? "saves" : "loses", time_text(std::abs(saved))));
  }
  return section;
}

void add_timing_of_cases(const Json& cases, const Row& names, Document& document) {
  Section endurance{"sustained"};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string text = endurance_text(cases.at(i));
    if (!text.empty()) endurance.field(names[i], text);
    document.push_back(shapes_section(cases.at(i)));
    document.back().title += " of " + names[i];
  }
  document.push_back(std::move(endurance));
}

void add_best(const Json& report, Document& document) {
  const Json& best = optional_at(report, "best");
  if (list_at(best, "flags").empty()) return;
  document.push_back({"flags", {Code{best.at("label")}}});
  for (const auto& [key, title] :
       {std::pair("cpp", "C++"), std::pair("python", "Python"), std::pair("java", "Java")}) {
    document.push_back({title, {Code{std::string(trim(string_at(best.at("code"), key)))}}});
  }
}

}  // namespace

Document comparison_document(const Json& report, Medium medium) {
  const Json& cases = report.at("cases");
  const Json& baseline = cases.at(0);
  Row names;
  Document document;
  if (medium == Medium::kTerminal) document.push_back(trials_section(report));
  document.push_back(table_section(report, medium, names));
  document.push_back(objective_section(report, names));
  if (medium == Medium::kTerminal) document.push_back({"", {Paragraph{report.at("conclusion")}}});
  document.push_back(calls_section(cases, names));
  document.push_back(cold_starts_section(cases, names));
  add_timing_of_cases(cases, names, document);
  document.push_back(outputs_section(cases, names));
  if (report.at("kind") != "tune") document.push_back(differences_section(report, names));
  add_best(report, document);
  add_sweeps(report, medium, document);
  if (medium == Medium::kPage) add_case_charts(cases, document);
  add_operator_differences(report, medium, document);
  Section advice{"advice"};
  // A case that holds its own needs none.
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases.at(i).at("verdict") == "slower") add_advice(cases.at(i), names[i], advice);
  }
  document.push_back(std::move(advice));
  if (medium == Medium::kTerminal) return document;
  document.push_back(trials_section(report));
  document.push_back(conditions_section(baseline));
  document.back().title += " of the baseline";
  return document;
}

}  // namespace ort_runner
