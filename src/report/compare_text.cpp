#include "report/compare_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/text_block.hpp"
#include "report/units.hpp"

namespace ort_runner {
namespace {

using Row = std::vector<std::string>;

// A longer label would push the table past 80 columns.
constexpr std::size_t kLongestInlineLabel = 14;

std::string text_of(const Json& value) {
  if (value.is_null()) return "default";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// The labels, or numbers with a legend where labels are too long.
Row short_names(const Json& cases, TextBlock& legend) {
  const bool fit = std::ranges::all_of(
      cases, [](const Json& c) { return text_of(c.at("label")).size() <= kLongestInlineLabel; });
  Row names;
  for (const Json& one_case : cases) {
    names.push_back(fit ? text_of(one_case.at("label")) : fmt::format("#{}", names.size() + 1));
    if (!fit) legend.path(names.back(), text_of(one_case.at("label")));
  }
  return names;
}

Json median_load_ms(const Json& one_case) {
  std::vector<double> loads;
  for (const Json& process : one_case.value("processes", Json::array())) {
    loads.push_back(process.at("load_ms"));
  }
  std::ranges::sort(loads);
  return loads.empty() ? one_case.at("load_ms") : Json(loads[(loads.size() - 1) / 2]);
}

Json model_bytes(const Json& one_case) {
  const Json& weights = one_case.at("memory").at("weights").at("pss_bytes");
  const Json& peak = one_case.at("memory").at("working_set").at("peak_bytes");
  return weights.is_null() || peak.is_null() ? Json()
                                             : Json(weights.get<double>() + peak.get<double>());
}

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

std::string two_decimals(const Json& number) {
  return number.is_null() ? "n/a" : fmt::format("{:.2f}", number.get<double>());
}

void add_table(const Json& cases, const Row& names, TextBlock& block) {
  const TimeScale time = scale_of(cases, [](const Json& c) { return c.at("p50_ms"); });
  const TimeScale load = scale_of(cases, median_load_ms);
  std::vector<Row> rows{{"", "p50", "p99", "load", "memory", "ratio", "95%", "verdict"},
                        {"", std::string(time.unit()), std::string(time.unit()),
                         std::string(load.unit()), "MiB", "", "interval"}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& c = cases[i];
    if (c.at("status") == "failed") {
      rows.push_back({names[i], "-", "-", "-", "-", "-", "-", "failed"});
      continue;
    }
    const bool has_interval = i > 0 && c.at("ratio_low").is_number();
    rows.push_back(
        {names[i], time.number(c.at("p50_ms")), time.number(c.at("p99_ms")),
         load.number(median_load_ms(c)), mebibytes(model_bytes(c)), two_decimals(c.at("ratio")),
         has_interval ? two_decimals(c.at("ratio_low")) + "-" + two_decimals(c.at("ratio_high"))
                      : "",
         text_of(c.at("verdict")) + (c.at("outputs_match") == false ? ", WRONG" : "")});
  }
  block.table(rows, 1);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].at("status") != "failed") continue;
    const Json& error = cases[i].at("error");
    block.field(names[i], fmt::format("failed in the phase {}: {}", text_of(error.at("phase")),
                                      fmt::join(split(text_of(error.at("message")), '\n'), " ")));
  }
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

std::string outputs_block(const Json& cases, const Row& names) {
  TextBlock block("outputs");
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& check = cases[i].at("output_check");
    if (cases[i].at("status") == "failed" || (i == 0 && check.at("skipped").is_string())) continue;
    if (check.at("skipped").is_string()) {
      block.field(names[i], "not compared: " + text_of(check.at("skipped")));
      continue;
    }
    std::string text =
        fmt::format("{} the {}", cases[i].at("outputs_match") == true ? "match" : "DO NOT match",
                    check.at("reference") == "expected" ? "expected outputs" : "baseline's");
    const auto worst = std::ranges::max_element(check.at("outputs"), {}, [](const Json& output) {
      return std::tuple(output.at("problem").is_string(), output.at("mismatches"),
                        output.at("max_abs_error"));
    });
    if (worst != check.at("outputs").end()) {
      text += (check.at("outputs").size() > 1 ? ". The worst is " : ". ") + output_summary(*worst);
    }
    block.field(names[i], text);
  }
  return block.is_empty() ? "" : block.text() + '\n';
}

std::string differences_block(const Json& report, const Row& names) {
  const Json& cases = report.at("cases");
  TextBlock block("settings that differ");
  for (const Json& difference : report.at("differences")) {
    const std::string setting = difference.at("setting");
    if (setting.starts_with("runtime")) continue;
    Row values;
    for (const Json& value : difference.at("values")) values.push_back(text_of(value));
    block.field(setting, fmt::format("{}", fmt::join(values, " | ")));
  }
  const auto runtime_of = [](const Json& c) { return c.at("system").at("runtime"); };
  const bool has_one_runtime = std::ranges::all_of(cases, [&](const Json& c) {
    return runtime_of(c).is_null() || runtime_of(c) == runtime_of(cases.front());
  });
  for (std::size_t i = 0; i < cases.size() && !has_one_runtime; ++i) {
    const Json runtime = runtime_of(cases[i]);
    if (runtime.is_null()) continue;
    block.field(names[i],
                fmt::format("{} {} ({})", text_of(runtime.at("name")),
                            text_of(runtime.at("version")), text_of(runtime.at("build"))));
  }
  return block.is_empty() ? "" : block.text() + '\n';
}

std::string sweep_block(const Json& sweep) {
  const std::string axis = sweep.at("axis");
  const TimeScale time(
      sweep.at("p50_ms").front().is_null() ? 1 : sweep.at("p50_ms").front().get<double>());
  TextBlock block(
      fmt::format("growth with {} (from {})", axis, text_of(sweep.at("labels").front())));
  std::vector<Row> rows{{"size"}, {fmt::format("p50 {}", time.unit())}, {"peak MiB"}};
  for (std::size_t i = 0; i < sweep.at("sizes").size(); ++i) {
    rows[0].push_back(sweep.at("sizes")[i].dump());
    rows[1].push_back(time.number(sweep.at("p50_ms")[i]));
    rows[2].push_back(mebibytes(sweep.at("peak_bytes")[i]));
  }
  for (const auto& [row, key] : {std::pair(1, "time_exponent"), std::pair(2, "memory_exponent")}) {
    if (sweep.at(key).is_number()) rows[row].push_back("~ size^" + two_decimals(sweep.at(key)));
  }
  block.table(rows, 1);
  return block.text() + '\n';
}

std::string trials_block(const Json& report) {
  TextBlock block(fmt::format("search ({}; rough ratios to the defaults)",
                              text_of(report.at("comparison").at("objective"))));
  for (const Json& trial : report.at("trials")) {
    const std::string outcome = trial.at("outcome");
    block.field(two_decimals(trial.at("ratio")),
                fmt::format("{}{}", fmt::join(trial.at("flags").get<Row>(), " "),
                            outcome == "dropped" ? "" : " (" + outcome + ")"));
  }
  return block.is_empty() ? "" : block.text() + '\n';
}

std::string code_blocks(const Json& best) {
  if (best.at("flags").empty()) return "";
  std::string text = fmt::format("flags\n  {}\n\n", printable(text_of(best.at("label"))));
  for (const auto& [key, title] :
       {std::pair("cpp", "C++"), std::pair("python", "Python"), std::pair("java", "Java")}) {
    const std::string code = printable_lines(trim(text_of(best.at("code").at(key))));
    text += fmt::format("{}\n  {}\n\n", title, fmt::join(split(code, '\n'), "\n  "));
  }
  return text;
}

}  // namespace

std::string compare_text(const Json& report) {
  const Json& cases = report.at("cases");
  const bool is_tune = report.at("kind") == "tune";
  std::size_t processes = 1;
  for (const Json& one_case : cases) {
    processes = std::max(processes, one_case.value("processes", Json::array()).size());
  }
  TextBlock table(fmt::format("{} (up to {} fresh process{} each)",
                              is_tune ? "confirmation" : "compare", processes,
                              processes == 1 ? "" : "es"));
  const Row names = short_names(cases, table);
  add_table(cases, names, table);

  std::string text = (is_tune ? trials_block(report) : "") + table.text() + '\n';
  text +=
      wrap("", printable(text_of(report.at("conclusion")))) + '\n' + outputs_block(cases, names);
  if (is_tune) return text + code_blocks(report.at("best"));
  text += differences_block(report, names);
  for (const Json& sweep : report.at("sweeps")) text += sweep_block(sweep);
  return text;
}

}  // namespace ort_runner
