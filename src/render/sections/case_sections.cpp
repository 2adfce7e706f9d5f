#include "render/sections/case_sections.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "render/charts.hpp"
#include "render/sections/explanation_sections.hpp"
#include "render/sections/timing_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostDifferingOperators = 8;

std::string text_of(const Json& value) {
  if (value.is_null()) return "default";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string output_summary(const Json& output) {
  const std::string name = output.at("name");
  if (output.at("problem").is_string()) {
    return fmt::format("{} {}", name, text_of(output.at("problem")));
  }
  Row parts;
  if (output.at("mismatches") > 0) {
    parts.push_back(fmt::format("{} of {} values beyond atol {:.2g} and rtol {:.2g}",
                                output.at("mismatches").dump(), output.at("elements").dump(),
                                output.at("atol").get<double>(), output.at("rtol").get<double>()));
  }
  const auto add = [&](const char* key, const char* format, double factor = 1) {
    if (output.at(key).is_number()) {
      parts.push_back(fmt::format(fmt::runtime(format), output.at(key).get<double>() * factor,
                                  output.at("k").dump()));
    }
  };
  if (output.at("nans") > 0) add("nans", "{:.0f} NaN");
  if (output.at("infinities") > 0) add("infinities", "{:.0f} Inf");
  if (parts.empty() && (output.at("max_abs_error") == 0 || output.at("max_abs_error").is_null())) {
    return name + ": identical";
  }
  add("max_abs_error", "largest error {:.2g}");
  add("max_rel_error", "relative {:.2g}");
  add("cosine_similarity", "cosine {:.5f}");
  add("top_1_agreement", "top-1 agrees {:.1f}%", 100);
  if (output.at("k") > 1) add("top_k_agreement", "top-{1} {0:.1f}%", 100);
  return fmt::format("{}: {}", name, fmt::join(parts, ", "));
}

void add_curve(const Json& sweep, const char* key, double factor, std::string caption,
               Section& section) {
  std::vector<Point> points;
  for (std::size_t i = 0; i < sweep.at("sizes").size(); ++i) {
    const Json& value = sweep.at(key).at(i);
    if (value.is_number())
      points.push_back({sweep.at("sizes").at(i), value.get<double>() * factor});
  }
  if (points.size() < 2) return;
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::y);
  // Sizes and figures share the kind of scale, so that linear growth is a straight line.
  const bool is_log = least.y > 0 && scale_over(points.front().x, points.back().x).is_log;
  const auto scale = [&](double low, double high) {
    return Scale{is_log ? low / 1.15 : 0, high * (is_log ? 1.15 : 1.05), is_log};
  };
  Plot plot(scale(points.front().x, points.back().x), scale(least.y, most.y));
  plot.line(points);
  plot.points(points);
  section.add(plot.figure(std::move(caption) + (is_log ? ", on logarithmic scales." : ".")));
}

Section sweep_section(const Json& sweep, Medium medium) {
  const std::string axis = sweep.at("axis");
  const TimeScale time(sweep.at("p50_ms").at(0));
  Section section{fmt::format("growth with {} (from {})", axis, text_of(sweep.at("labels").at(0)))};
  if (medium == Medium::kPage) {
    add_curve(sweep, "p50_ms", time.in_unit(1),
              fmt::format("p50 in {} against {}", time.unit(), axis), section);
    add_curve(sweep, "peak_bytes", 1.0 / (1 << 20), "The working set's peak in MiB against " + axis,
              section);
  }
  Table table{{{"size", "p50 " + time.unit(), "peak MiB"}}, 0};
  for (std::size_t i = 0; i < sweep.at("sizes").size(); ++i) {
    table.rows.push_back({sweep.at("sizes").at(i).dump(), time.number(sweep.at("p50_ms").at(i)),
                          mebibytes(sweep.at("peak_bytes").at(i))});
  }
  Row& growth = table.rows.emplace_back(Row{"~"});
  for (const char* key : {"time_exponent", "memory_exponent"}) {
    growth.push_back(
        sweep.at(key).is_null() ? "" : fmt::format("size^{:.2f}", sweep.at(key).get<double>()));
  }
  section.add(std::move(table));
  return section;
}

Section operator_difference_section(const Json& difference, const Json& cases, Medium medium) {
  const auto& operators = list_at(difference, "operators");
  double before = 0;
  double after = 0;
  for (const Json& one : operators) {
    before += one.at("baseline_ms").get<double>();
    after += one.at("case_ms").get<double>();
  }
  const TimeScale scale(std::min(before, after));
  const auto row_of = [&](std::string name, double from, double to) {
    return Row{std::move(name), scale.number(from), scale.number(to),
               (to >= from ? "+" : "") + scale.number(to - from)};
  };
  Table table{{{"", "baseline", "this case", "difference"}}};
  std::vector<Bar> bars;
  for (const Json& one :
       std::span(operators).first(std::min(operators.size(), kMostDifferingOperators))) {
    table.rows.push_back(row_of(one.at("operator"), one.at("baseline_ms"), one.at("case_ms")));
    const double change = one.at("difference_ms");
    bars.push_back({one.at("operator"), table.rows.back().back() + " " + scale.unit(),
                    std::min(change, 0.0), std::max(change, 0.0), std::nullopt,
                    change < 0 ? Bar::Tone::kGood : Bar::Tone::kBad});
  }
  table.rows.push_back(row_of("all operators", before, after));
  Section section{fmt::format("operators of '{}' ({} per inference, one profile each)",
                              string_at(difference, "label"), scale.unit())};
  if (medium == Medium::kPage) {
    section.add(bar_figure("Time saved (left) or added (right) against the baseline.", bars, 0));
  }
  section.add(std::move(table));
  for (const Json& one_case : cases) {
    const bool is_baseline = &one_case == &cases.front();
    if (!is_baseline && one_case.at("label") != difference.at("label")) continue;
    const Json& profile = one_case.at("profile");
    section.field(is_baseline ? "baseline" : "this case",
                  fmt::format("inserted: {}; {}", inserted_text(profile), overhead_text(profile)));
  }
  return section;
}

}  // namespace

std::string verdict_text(const Json& one_case, const Json& report) {
  std::string text = one_case.at("verdict");
  const Json& objective = report.at("comparison").at("objective");
  if (objective == "memory" || objective == "cpu-time") {
    if (text == "faster") text = "lower";
    if (text == "slower") text = "higher";
  }
  return text + (one_case.at("outputs_match") == false ? ", WRONG" : "");
}

Section outputs_section(const Json& cases, const Row& names) {
  Section section{"outputs"};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& check = cases[i].at("output_check");
    if (cases[i].at("status") == "failed" || (i == 0 && check.at("skipped").is_string())) continue;
    if (check.at("skipped").is_string()) {
      section.field(names.at(i), "not compared: " + text_of(check.at("skipped")));
      continue;
    }
    std::string text =
        fmt::format("{} the {}", cases[i].at("outputs_match") == true ? "match" : "DO NOT match",
                    check.at("reference") == "expected" ? "expected outputs" : "baseline's");
    const Json& sets = optional_at(optional_at(cases[i], "input_plan"), "data_sets");
    if (sets > 1 && check.contains("data_set")) {
      text += cases[i].at("outputs_match") == true
                  ? fmt::format(" on {} of {} data sets", check.at("data_sets_checked").dump(),
                                sets.dump())
                  : fmt::format(" on data set {}", check.at("data_set").dump());
    }
    const auto worst = std::ranges::max_element(check.at("outputs"), {}, [](const Json& output) {
      return std::tuple(output.at("problem").is_string(), output.at("mismatches"),
                        output.at("max_abs_error"));
    });
    if (worst != check.at("outputs").end()) {
      const bool is_one_of_many = check.at("outputs").size() > 1;
      text += fmt::format(". {}{}", is_one_of_many ? "The furthest output, " : "",
                          output_summary(*worst));
    }
    section.field(
        names.at(i), text,
        cases[i].at("outputs_match") == true ? Field::Style::kPlain : Field::Style::kAlert);
  }
  return section;
}

Section differences_section(const Json& report, const Row& names) {
  const Json& cases = report.at("cases");
  Section section{"settings that differ"};
  for (const Json& difference : report.at("differences")) {
    const std::string setting = difference.at("setting");
    if (setting.starts_with("runtime")) continue;
    Row values;
    for (const Json& value : difference.at("values")) values.push_back(text_of(value));
    section.field(setting, fmt::format("{}", fmt::join(values, " | ")));
  }
  const auto runtime_of = [](const Json& c) { return c.at("system").at("runtime"); };
  const bool has_one_runtime = std::ranges::all_of(cases, [&](const Json& c) {
    return runtime_of(c).is_null() || runtime_of(c) == runtime_of(cases.front());
  });
  for (std::size_t i = 0; i < cases.size() && !has_one_runtime; ++i) {
    const Json runtime = runtime_of(cases[i]);
    if (runtime.is_null()) continue;
    section.field(names.at(i),
                  fmt::format("{} {} ({})", text_of(runtime.at("name")),
                              text_of(runtime.at("version")), text_of(runtime.at("build"))));
  }
  return section;
}

Section objective_section(const Json& report, const Row& names) {
  static const std::map<std::string, std::pair<const char*, const char*>> kFigures{
      {"throughput", {"mean time per inference", "/latency/mean_ms"}},
      {"cpu-time", {"CPU time per inference", "/conditions/per_inference/cpu_ms"}},
      {"memory", {"memory, with the runtime", "/processes/0/footprint_bytes"}}};
  const auto figure = kFigures.find(report.at("comparison").at("objective"));
  if (figure == kFigures.end()) return {};
  const auto& [title, place] = figure->second;
  Section section{fmt::format("what the ratio is about: {}", title)};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Json value = value_at(report.at("cases").at(i), place);
    section.field(names[i],
                  figure->first == "memory" ? mebibytes(value) + " MiB" : duration_text(value));
  }
  return section;
}

Section calls_section(const Json& cases, const Row& names) {
  const auto is_like_an_app = [](const Json& one) {
    return optional_at(one, "pacing").is_object() ||
           optional_at(one.at("config"), "concurrency") > 1;
  };
  if (std::ranges::none_of(cases, is_like_an_app)) return {};
  Table table{{{"", "per second", "CPU time each", "deadlines"}}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& one = cases.at(i);
    const Json& pacing = optional_at(one, "pacing");
    table.rows.push_back(
        {names.at(i),
         amount_text(optional_at(optional_at(one, "throughput"), "inferences_per_second")),
         duration_text(value_at(one, "/conditions/per_inference/cpu_ms")),
         pacing.is_null() ? "-" : missed_text(one)});
  }
  return {"calls (the verdict is about the latency of each)", {std::move(table)}};
}

void add_sweeps(const Json& report, Medium medium, Document& document) {
  for (const Json& sweep : list_at(report, "sweeps"))
    document.push_back(sweep_section(sweep, medium));
}

void add_operator_differences(const Json& report, Medium medium, Document& document) {
  for (const Json& difference : list_at(report, "operator_differences")) {
    document.push_back(operator_difference_section(difference, report.at("cases"), medium));
  }
}

}  // namespace ort_runner
