#include "report/compare_report.hpp"

#include <algorithm>
#include <map>

#include "analysis/differences.hpp"
#include "analysis/limits.hpp"
#include "core/text.hpp"
#include "report/compare_guide.hpp"
#include "report/conclusion.hpp"
#include "report/session_code.hpp"

namespace ort_runner {
namespace {

Json output_check_json(const OutputCheck& check) {
  Json outputs = Json::array();
  for (const OutputError& error : check.outputs) {
    outputs.push_back({{"name", error.name},
                       {"problem", error.problem},
                       {"elements", error.elements},
                       {"mismatches", error.mismatches},
                       {"excused", error.excused},
                       {"atol", error.atol},
                       {"rtol", error.rtol},
                       {"max_abs_error", error.max_absolute},
                       {"max_rel_error", error.max_relative},
                       {"cosine_similarity", error.cosine},
                       {"top_1_agreement", error.top_1},
                       {"top_k_agreement", error.top_k},
                       {"k", error.k},
                       {"nans", error.nans},
                       {"infinities", error.infinities}});
  }
  return {{"reference", check.reference},
          {"skipped", check.skipped},
          {"data_sets_checked", check.data_sets_checked},
          {"data_set", check.data_set},
          {"outputs", std::move(outputs)}};
}

// Why a match under the default tolerances may not be worth much.
std::optional<std::string> doubt_about_match(const OutputCheck& check) {
  // Noise of about a seventh of the signal; rounding one tensor to 8 bits costs far less.
  constexpr double kLowCosine = 0.99;
  if (check.match != true) return std::nullopt;
  for (const OutputError& error : check.outputs) {
    if (error.is_mostly_excused()) {
      return fmt::format(
          "Most values of '{}' are off by over half, and match only because the default "
          "atol ({:.2g}) follows its largest value. If the small ones matter, give --atol.",
          error.name, error.atol);
    }
    const double cosine = error.cosine.value_or(1);
    if (error.has_default_tolerances && cosine < kLowCosine) {
      return fmt::format(
          "'{}' is within the default atol ({:.2g}), yet its cosine similarity is only {:.3f}. "
          "Check it on real data with --inputs, and give the --atol that you can accept.",
          error.name, error.atol, cosine);
    }
  }
  return std::nullopt;
}

// Moves the fields that belong to the case out of its run report.
Json case_json(ComparedRun& compared) {
  const Standing& standing = compared.standing;
  const bool has_run = compared.run.at("latency").at("p50_ms").is_number();
  const bool is_unit = standing.verdict == Verdict::kBaseline && has_run;
  const auto ratio = is_unit ? Ratio{1, Interval{1, 1}} : standing.ratio;
  const Interval* interval = ratio && ratio->interval ? &*ratio->interval : nullptr;
  Json json{{"label", compared.label},
            {"flags", compared.flags},
            {"verdict", kVerdictNames.at(static_cast<std::size_t>(standing.verdict))},
            {"p50_ms", compared.run.at("latency").at("p50_ms")},
            {"p99_ms", compared.run.at("latency").at("p99_ms")},
            {"ratio", ratio ? Json(ratio->value) : Json()},
            {"ratio_low", interval != nullptr ? Json(interval->low) : Json()},
            {"ratio_high", interval != nullptr ? Json(interval->high) : Json()},
            {"outputs_match", standing.outputs.match},
            {"output_check", output_check_json(standing.outputs)}};
  for (const auto& [key, value] : compared.run.items()) {
    if (is_shared_with_cases(key)) json[key] = std::move(value);
  }
  if (const auto doubt = doubt_about_match(standing.outputs)) {
    json["warnings"].push_back({{"code", "loose_tolerance"}, {"message", *doubt}});
  }
  return json;
}

std::string label_of(const Json& one_case) { return one_case.at("label"); }

// Each once, with the labels of the cases that it is about unless that is all of them.
std::vector<Warning> warnings_of_cases(const Json& cases) {
  std::vector<std::pair<Json, std::vector<std::string>>> found;
  for (const Json& one_case : cases) {
    for (const Json& warning : one_case.at("warnings")) {
      // The table of differences says this already.
      if (warning.at("code") == "other_engine") continue;
      auto entry = std::ranges::find(found, warning, &decltype(found)::value_type::first);
      if (entry == found.end()) entry = found.emplace(entry, warning, std::vector<std::string>());
      entry->second.push_back(label_of(one_case));
    }
  }
  std::vector<Warning> warnings;
  for (const auto& [warning, labels] : found) {
    const std::string about = labels.size() == cases.size() ? "" : list_text(labels) + ": ";
    warnings.emplace_back().code = WarningCode::saved(warning.at("code"));
    warnings.back().message = about + warning.at("message").get<std::string>();
  }
  return warnings;
}

Json gates_json(const Json& cases, const CompareSettings& settings,
                std::vector<Warning>& warnings) {
  Json failures = limit_failures_of_cases(cases);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Json& one_case = cases[i];
    const std::string label = label_of(one_case);
    if (settings.fail_on_mismatch && one_case.at("outputs_match") == false) {
      failures.push_back(
          fmt::format("--fail-on-mismatch: the outputs of '{}' do not match", label));
    }
    if (i == 0 || one_case.at("status") == "failed") continue;
    if (settings.fail_on_mismatch && one_case.at("outputs_match").is_null()) {
      warnings.push_back(
          {"gate_undecided",
           fmt::format("--fail-on-mismatch could not check '{}': {}.", label,
                       one_case.at("output_check").at("skipped").get<std::string>())});
    }
    if (!settings.fail_if_slower) continue;
    const double most = 1 + *settings.fail_if_slower;
    const Json& low = one_case.at("ratio_low");
    if (low.is_number() && low > 1 && one_case.at("ratio") > most) {
      failures.push_back(fmt::format("--fail-if-slower {:g}%: '{}' is {:.1f}% slower",
                                     *settings.fail_if_slower * 100, label,
                                     (one_case.at("ratio").get<double>() - 1) * 100));
    } else if (low.is_null() || one_case.at("ratio_high") > most) {
      warnings.push_back(
          {"gate_undecided",
           fmt::format("--fail-if-slower passes '{}', but the samples do not rule out "
                       "that it is over {:g}% slower. Measure for longer.",
                       label, *settings.fail_if_slower * 100)});
    }
  }
  return failures;
}

// An interrupt, or else the first failure.
const Json* worst_case(const Json& cases) {
  for (const char* status : {"interrupted", "failed"}) {
    const auto found =
        std::ranges::find_if(cases, [&](const Json& c) { return c.at("status") == status; });
    if (found != cases.end()) return &*found;
  }
  return nullptr;
}

// Everything but the conclusion, the documentation and the cases, which go last.
Json report_head(std::string_view kind, const Json& baseline_run, const Json& cases,
                 const CompareSettings& settings, const std::vector<std::string>& command_line) {
  const Json* worst = worst_case(cases);
  Json error = worst != nullptr ? worst->at("error") : Json();
  if (worst != nullptr && worst->at("status") == "failed") {
    error["message"] =
        fmt::format("{}: {}", label_of(*worst), error.at("message").get<std::string>());
  }
  std::vector<Warning> warnings = likely_causes(cases);
  std::ranges::copy(warnings_of_cases(cases), std::back_inserter(warnings));
  Json gate_failures = gates_json(cases, settings, warnings);
  Json warning_list = Json::array();
  for (const auto& [code, message] : warnings) {
    warning_list.push_back({{"code", code.name()}, {"message", message}});
  }
  return {{"schema_version", baseline_run.at("schema_version")},
          {"kind", kind},
          {"created_at", baseline_run.at("created_at")},
          {"command_line", command_line},
          {"status", worst != nullptr ? worst->at("status") : Json("ok")},
          {"error", std::move(error)},
          {"warnings", std::move(warning_list)},
          {"conclusion", nullptr},
          {"gate_failures", std::move(gate_failures)},
          {"system", cases.front().at("system")},
          {"comparison",
           {{"objective", kObjectiveNames.at(static_cast<std::size_t>(settings.objective))},
            {"margin", settings.margin},
            {"time_budget_ms", settings.time_budget_s * 1000},
            {"fail_if_slower", settings.fail_if_slower},
            {"fail_on_mismatch", settings.fail_on_mismatch}}},
          {"differences", differing_settings(cases)},
          {"operator_differences", operator_differences(cases)},
          {"sweeps", size_sweeps(cases)}};
}

Json cases_json(std::vector<ComparedRun>& runs) {
  Json cases = Json::array();
  for (ComparedRun& run : runs) cases.push_back(case_json(run));
  return cases;
}

}  // namespace

Json compare_report(std::vector<ComparedRun> runs, const CompareSettings& settings,
                    const std::vector<std::string>& command_line) {
  Json cases = cases_json(runs);
  Json report = report_head("compare", runs.front().run, cases, settings, command_line);
  report["conclusion"] = compare_conclusion(cases, settings.margin);
  report["documentation"] = comparison_documentation_json();
  report["cases"] = std::move(cases);
  return report;
}

Json tune_report(std::vector<ComparedRun> runs, const std::vector<SettingTrial>& trials,
                 const CompareSettings& settings, const std::vector<std::string>& command_line) {
  Json cases = cases_json(runs);
  Json report = report_head("tune", runs.front().run, cases, settings, command_line);
  const Json& last = cases.back();
  const bool is_confirmed = last.at("verdict") == "faster" && last.at("outputs_match") != false;
  const Json& best = is_confirmed ? last : cases.front();
  for (const char* key : {"label", "flags", "ratio", "ratio_low", "ratio_high"}) {
    report["best"][key] = best.at(key);
  }
  report["gate_failures"] = best.at("gate_failures");
  report["best"]["code"] = session_code(best.at("config"));
  report["trials"] = Json::array();
  for (const SettingTrial& trial : trials) {
    report["trials"].push_back({{"flags", trial.flags},
                                {"processes", trial.processes},
                                {"ratio", trial.ratio},
                                {"outcome", trial.outcome}});
  }
  report["conclusion"] = tune_conclusion(report, cases);
  report["documentation"] = comparison_documentation_json();
  report["cases"] = std::move(cases);
  return report;
}

}  // namespace ort_runner
