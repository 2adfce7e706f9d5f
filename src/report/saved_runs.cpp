#include "report/saved_runs.hpp"

#include <chrono>
#include <cmath>
#include <set>

#include "analysis/differences.hpp"
#include "analysis/limits.hpp"
#include "analysis/statistics/ratio.hpp"
#include "core/text.hpp"
#include "result/output_folder.hpp"
#include "result/saved_report.hpp"

namespace ort_runner {
namespace {

Json read_run_report(const std::string& path) {
  Json report = read_report(path);
  if (report.at("kind") != "run") {
    throw bad_input("'{}' is a report of kind {}; only those of plain runs can be compared", path,
                    report.at("kind").dump());
  }
  return report;
}

std::vector<double> log_scores(const Json& run) {
  std::vector<double> scores;
  if (run.at("status") != "ok") return scores;
  for (const Json& process : run.value("processes", Json::array({run.at("latency")}))) {
    if (process.at("p50_ms") > 0) scores.push_back(std::log(process.at("p50_ms").get<double>()));
  }
  return scores;
}

std::vector<Warning> doubts_about(const Json& report) {
  std::vector<Warning> warnings{
      {"not_interleaved",
       "These runs were made at different times. The intervals allow for the spread between "
       "processes, not for a change in the machine's load or temperature in between."}};
  static const std::set<std::string> kOfDevice{"device", "cpu", "os", "usable_cpus"};
  std::vector<std::string> device;
  std::vector<std::string> settings;
  for (const Json& difference : report.at("differences")) {
    const std::string name = difference.at("setting");
    if (!name.starts_with("model")) (kOfDevice.contains(name) ? device : settings).push_back(name);
  }
  if (!device.empty()) {
    warnings.push_back(
        {"device_differs",
         fmt::format("The runs are from different devices or systems ({}), so the ratio "
                     "compares those too.",
                     list_text(device))});
  }
  if (!settings.empty()) {
    warnings.push_back({"settings_differ",
                        fmt::format("The runs had different settings: {}.", list_text(settings))});
  }
  const auto has_other_inputs = [&](const Json& c) {
    return input_shapes(c) != input_shapes(report.at("cases").front());
  };
  if (std::ranges::any_of(report.at("cases"), has_other_inputs)) {
    warnings.push_back(
        {"inputs_differ",
         "The runs had inputs of different shapes, so they may not have done the same work."});
  }
  const auto is_single = [](const Json& c) {
    return c.at("status") == "ok" && log_scores(c).size() < 3;
  };
  if (std::ranges::any_of(report.at("cases"), is_single)) {
    warnings.push_back({"few_processes",
                        "A run of fewer than three processes does not show how much it varies. "
                        "Save runs with --repeat 10."});
  }
  return warnings;
}

Json build_report(std::vector<ComparedRun> runs, const CompareSettings& settings,
                  const std::vector<std::string>& command_line) {
  const std::vector<double> baseline = log_scores(runs.front().run);
  for (ComparedRun& run : runs) {
    // A run that ended early is a failed row here, not an interrupt of this command.
    if (run.run.at("status") == "interrupted") run.run["status"] = "failed";
    run.standing.outputs.skipped = "reports do not keep outputs";
    const std::vector<double> scores = log_scores(run.run);
    if (&run == &runs.front()) {
      run.standing.verdict = Verdict::kBaseline;
    } else if (!baseline.empty() && !scores.empty()) {
      run.standing.ratio = unpaired_ratio(baseline, scores, final_alpha(runs.size() - 1));
      run.standing.verdict = verdict_of(*run.standing.ratio, settings.margin);
    }
  }
  Json report = compare_report(std::move(runs), settings, command_line);
  report["created_at"] = utc_text(std::chrono::system_clock::now(), "%Y-%m-%dT%H:%M:%SZ");
  for (const auto& [code, message] : doubts_about(report)) {
    report["warnings"].push_back({{"code", code.name()}, {"message", message}});
  }
  return report;
}

}  // namespace

Json compare_saved_runs(const std::vector<std::string>& paths,
                        const std::vector<std::string>& labels, const CompareSettings& settings,
                        const Limits& limits, const std::vector<std::string>& command_line) {
  std::vector<ComparedRun> runs;
  runs.reserve(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    runs.push_back({labels[i], {paths[i]}, read_run_report(paths[i])});
  }
  try {
    for (ComparedRun& run : runs) run.run["gate_failures"] = limit_failures(run.run, limits);
    return build_report(std::move(runs), settings, command_line);
  } catch (const Json::exception& error) {
    throw bad_input("one of the reports was changed after it was saved: {}", error.what());
  }
}

}  // namespace ort_runner
