#include "analysis/gates/gates.hpp"
#include "analysis/history/figures.hpp"
#include "cli/case_list.hpp"
#include "cli/commands.hpp"
#include "cli/publish.hpp"
#include "render/render.hpp"
#include "render/units.hpp"
#include "result/benchmarks.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

// Without any of these, a report is only shown, and its gates stay as they were saved.
bool has_limits(const Options& options) {
  return options.measured.limits.has_gates() || options.accuracy.limits.has_gates() ||
         options.given_flags.contains("--strict") || options.given_flags.contains("--lenient") ||
         options.given_flags.contains("--sizes");
}

// A report's sizes cannot change, but the user can still accept them.
void accept_sizes(Sizes sizes, Run& run) {
  InputSettings& asked = run.config.asked.inputs;
  if (asked.sizes != sizes) {
    throw bad_input("--sizes {}: the report was measured with --sizes {}. Measure it again.",
                    name_of(sizes), name_of(asked.sizes));
  }
  asked.sizes_are_asked = true;
}

template <class... Kinds>
void accept_sizes(Sizes sizes, std::variant<Kinds...>& body) {
  std::visit(
      [&](auto& held) {
        if constexpr (requires { held.benchmarks; }) {
          for (Benchmark& benchmark : held.benchmarks) accept_sizes(sizes, benchmark.body);
        } else if constexpr (requires { held.cases; }) {
          for (auto& one : held.cases) accept_sizes(sizes, one.run);
        } else {
          accept_sizes(sizes, held);
        }
      },
      body);
}

// With the command line's tags and gates.
SavedReport judged_report(const std::string& path, const Options& options, Console& console) {
  const AccuracyLimits& on_accuracy = options.accuracy.limits;
  SavedReport saved = read_report(path);
  Result& result = saved.result;
  for (const auto& [key, value] : options.tags) result.tags[key] = value;
  const bool has_accuracy =
      result.suite() != nullptr
          ? std::ranges::count(result.suite()->benchmarks, Kind::kAccuracy, &Benchmark::kind) > 0
          : result.accuracy() != nullptr;
  if (on_accuracy.has_gates() && !has_accuracy) {
    throw bad_input(
        "--max-drop, --min-agreement and --min-sqnr need a report of `ort_runner accuracy`, and "
        "'{}' is of kind \"{}\"",
        path, name_of(result.kind));
  }
  if (!has_limits(options)) return saved;
  if (options.given_flags.contains("--sizes"))
    accept_sizes(options.measured.inputs.sizes, result.body);
  if (auto* held = std::get_if<Comparison>(&result.body); held != nullptr && held->choice) {
    if (auto& budget = held->choice->budget; budget && options.given_flags.contains("--strict"))
      budget->strict = options.measured.limits.strict;
  }
  const Words missed = result.outcome().gate_failures;
  apply_limits(options.measured.limits, result, on_accuracy);
  Outcome& outcome = std::visit([](auto& held) -> Outcome& { return held.outcome; }, result.body);
  if (!missed.empty() && (options.measured.limits.has_gates() || on_accuracy.has_gates())) {
    outcome.warnings.push_back(
        {"gates_replaced",
         fmt::format("These gates replace the report's own. It had not met {} of those.",
                     missed.size())});
    console.message("warning", outcome.warnings.back().message);
  }
  return saved;
}

// A tracker's file cannot say that a run is missing or doubtful, so stderr does.
void warn_of_untracked(const Result& result, Console& console) {
  for (const std::string& name : result.suite() != nullptr ? result.suite()->not_run : Words())
    console.message("warning", name + ": never started. It is left out");
  for (const Benchmark& benchmark : benchmarks_of(result)) {
    for (const auto& [name, figures, run] : figures_of(benchmark)) {
      if (figures.doubts.empty()) continue;
      console.message("warning", fmt::format("{}: {}{}", name, joined(figures.doubts, "; "),
                                             figures.quantities.empty() ? ". It is left out" : ""));
    }
  }
}

std::string shown_text(std::vector<NamedReport> reports, const Words& json, Format format) {
  if (format == Format::kJson)
    return json.size() == 1 ? json.front() : "[\n" + joined(json, ",\n") + "]\n";
  if (reports.size() == 1) return render(reports.front().result, {format, wants_colour()});
  return render(std::move(reports), {format, wants_colour()});
}

}  // namespace

int show_reports(const Options& options, Console& console) {
  const Words& paths = options.reports;
  if (paths.empty())
    throw bad_input("show takes one report or more, as in `ort_runner show reports/NAME.json`");
  const Words names = labels_of_paths(paths);
  std::vector<NamedReport> reports;
  Words json;
  Outcome joint;
  try {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      SavedReport saved = judged_report(paths[i], options, console);
      const Outcome& own = saved.result.outcome();
      joint.gates.insert(joint.gates.end(), own.gates.begin(), own.gates.end());
      for (const std::string& failure : own.gate_failures)
        joint.gate_failures.push_back(paths.size() > 1 ? names[i] + ": " + failure : failure);
      if (own.status != Status::kOk) joint.status = own.status;
      if (options.format == Format::kJson) json.push_back(saved.json_text(saved.result));
      if (options.format > Format::kJunit) warn_of_untracked(saved.result, console);
      reports.push_back({names[i], std::move(saved.result)});
    }
    if (has_limits(options) && joint.gates.empty()) {
      const char* strictness = options.measured.limits.strict ? "--strict" : "--lenient";
      throw bad_input("{} needs a gate, and the report has none. Add one, such as --max-p50.",
                      options.given_flags.contains("--sizes") ? "--sizes" : strictness);
    }
    print(shown_text(std::move(reports), json, options.format));
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw bad_input(
        "the figures of {} disagree, as if it was changed after it was saved",
        paths.size() == 1 ? "the report '" + paths.front() + "'" : "one of the reports");
  }
  if (!has_limits(options)) return 0;
  const int exit_code = report_gates(joint, options.format, console);
  if (joint.status != Status::kOk)
    throw run_failed("{} run did not finish, so it meets no gate", paths.size() > 1 ? "a" : "the");
  return exit_code;
}

}  // namespace ort_runner
