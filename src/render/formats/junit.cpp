#include "render/formats/junit.hpp"

#include "analysis/history/figures.hpp"
#include "render/document.hpp"
#include "render/render.hpp"
#include "render/units.hpp"
#include "result/benchmarks.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

struct JunitCase {
  std::string name;
  std::string_view problem;  // "failure", "error", "skipped" or none
  std::string message;
  double seconds = 0;
};

struct JunitCounts {
  std::map<std::string_view, std::size_t> problems;
  std::size_t tests = 0;
  double seconds = 0;

  void add(const JunitCase& one) {
    ++tests;
    ++problems[one.problem];
    seconds += one.seconds;
  }

  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests,
                       problems["failure"], problems["error"], seconds);
  }
};

JunitCase measuring_case(const LabelledRun& one) {
  const Outcome& outcome = one.run->outcome;
  JunitCase test{"runs" + if_any(one.label, ": {}")};
  for (const ProcessResult& process : one.run->processes)
    test.seconds += process.duration_ms / 1000;
  if (outcome.status == Status::kOk) return test;
  test.problem = "error";
  test.message = outcome.error ? one_line(outcome.error->message) : name_of(outcome.status);
  return test;
}

std::vector<JunitCase> junit_cases(const Benchmark& benchmark) {
  const Outcome& outcome = benchmark.outcome();
  std::vector<JunitCase> cases;
  for (const LabelledRun& one : benchmark.runs()) cases.push_back(measuring_case(one));
  // A comparison can be interrupted between its cases.
  if (outcome.status != Status::kOk && std::ranges::count(cases, "error", &JunitCase::problem) == 0)
    cases.push_back({"finishes", "error", name_of(outcome.status)});
  const bool is_strict = std::ssize(outcome.gate_failures) >
                         std::ranges::count(outcome.gates, GateOutcome::kFailed, &Gate::outcome);
  for (const Gate& gate : outcome.gates) {
    JunitCase test{gate.flag + if_any(gate.label, ": {}"), "", gate.message};
    if (gate.outcome != GateOutcome::kPassed) test.problem = "skipped";
    if (gate.outcome == GateOutcome::kNotSettled) test.message = "not settled: " + gate.message;
    if (gate.outcome == GateOutcome::kFailed ||
        (gate.outcome == GateOutcome::kNotSettled && is_strict))
      test.problem = "failure";
    cases.push_back(std::move(test));
  }
  return cases;
}

std::string junit_properties(const Benchmark& benchmark, const KeyValues& tags) {
  std::string text;
  const auto add = [&](const std::string& name, const std::string& value) {
    text += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", html_escaped(name),
                        html_escaped(value));
  };
  for (const auto& [key, value] : tags) add("tag:" + key, value);
  for (const NamedFigures& one : figures_of(benchmark)) {
    const std::string part = one.name.substr(std::min(benchmark.name.size() + 2, one.name.size()));
    for (const MetricValue& quantity : one.figures.quantities)
      add((part.empty() ? "" : part + ": ") + name_of(quantity.metric),
          number_text(quantity.value));
  }
  return text.empty() ? "" : "    <properties>\n" + text + "    </properties>\n";
}

std::string junit_output(const Benchmark& benchmark) {
  Words lines{html_escaped(headline(result_of(benchmark)))};
  for (const Warning& warning : benchmark.outcome().warnings)
    lines.push_back(html_escaped("warning: " + warning.message));
  return fmt::format("    <system-out>{}</system-out>\n", joined(lines, "\n"));
}

std::string junit_suite(const std::string& name, const std::string& created_at,
                        const std::vector<JunitCase>& cases, const std::string& properties,
                        const std::string& output, JunitCounts& total) {
  JunitCounts own;
  std::string text;
  for (const JunitCase& one : cases) {
    own.add(one);
    total.add(one);
    std::string inner;
    if (!one.problem.empty()) {
      inner =
          fmt::format(R"(<{0} message="{1}">{1}</{0}>)", one.problem, html_escaped(one.message));
    } else if (!one.message.empty()) {
      inner = fmt::format("<system-out>{}</system-out>", html_escaped(one.message));
    }
    text +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                    html_escaped(name), html_escaped(one.name), one.seconds, inner);
  }
  // Readers that follow Ant take no time zone.
  return fmt::format(
      "  <testsuite name=\"{}\" {} skipped=\"{}\" timestamp=\"{}\">\n{}{}{}  </testsuite>\n",
      html_escaped(name), own.attributes(),
      std::ranges::count(cases, "skipped", &JunitCase::problem),
      html_escaped(created_at.substr(0, 19)), properties, text, output);
}

}  // namespace

std::string junit_text(const std::vector<ReportParts>& reports) {
  JunitCounts total;
  std::string text;
  for (const ReportParts& report : reports) {
    for (const Benchmark& benchmark : report.benchmarks) {
      text += junit_suite(benchmark.name, benchmark.created_at, junit_cases(benchmark),
                          junit_properties(benchmark, report.tags), junit_output(benchmark), total);
    }
    for (const std::string& name : report.not_run) {
      text +=
          junit_suite(name, report.created_at,
                      {{"runs", "error", "the suite was interrupted before it"}}, "", "", total);
    }
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ort_runner\" "
      "{}>\n{}</testsuites>\n",
      total.attributes(), text);
}

}  // namespace ort_runner
