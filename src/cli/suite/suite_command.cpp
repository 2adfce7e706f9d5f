#include <filesystem>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/run/run_result.hpp"
#include "analysis/suite/suite_result.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/publish.hpp"
#include "cli/suite/suite_file.hpp"
#include "core/json.hpp"
#include "experiment/process.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/device.hpp"
#include "platform/process.hpp"
#include "render/units.hpp"
#include "result/benchmarks.hpp"
#include "result/json/json_text.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// Changes to the suite's folder, so that even a path inside a provider's option starts there.
class InFolderOf {
 public:
  explicit InFolderOf(const fs::path& file) { fs::current_path(fs::absolute(file).parent_path()); }
  InFolderOf(const InFolderOf&) = delete;
  InFolderOf& operator=(const InFolderOf&) = delete;
  ~InFolderOf() {
    std::error_code gone;
    fs::current_path(before_, gone);
  }

 private:
  fs::path before_ = fs::current_path();
};

void print_plan(const SuitePlan& plan, Format format) {
  if (format != Format::kHuman && format != Format::kJson)
    throw bad_input("--list has only the --output-format human and json");
  Json list = Json::array();
  std::string text;
  for (const auto& [name, kind, options, rule, may_lengthen] : plan.benchmarks) {
    list.push_back(
        {{"name", name}, {"kind", name_of(kind)}, {"command_line", options.command_line}});
    Words words = options.command_line;
    for (std::string& word : words) word = shell_word(word);
    text += printable(name + ": " + joined(words, " ")) + '\n';
  }
  print(format == Format::kJson ? indented_text(list) : text);
}

// A missing file is for the gates to judge, so that the measurement is still made and saved.
std::optional<Baseline> read_baseline(const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  if (std::error_code unknown; !fs::exists(*path, unknown) && !unknown) return Baseline{*path};
  Result earlier = read_report(*path).result;
  Baseline baseline{*path, earlier.created_at};
  if (earlier.suite() != nullptr) baseline.not_run = earlier.suite()->not_run;
  baseline.benchmarks = benchmarks_of(std::move(earlier));
  return baseline;
}

// If a benchmark cannot start, the error becomes its result and the suite goes on.
Measured measure_or_fail(const PlannedBenchmark& planned, const Options& suite,
                         const OpenLab& open_lab) {
  const Options& options = planned.options;
  try {
    Options to_run = planned.options_to_run(suite.host);
    to_run.progress = suite.progress;
    return measure_command(to_run, open_lab);
  } catch (const std::exception& error) {
    Plan plan{std::chrono::system_clock::now(), options.measured, describe_device()};
    plan.files.stages.back().model.file.path =
        (fs::current_path() / options.measured.model).lexically_normal().string();
    const Record record{.plan = std::make_shared<const Plan>(std::move(plan)),
                        .failure = failure_of(error, Phase::kInputs)};
    return {Kind::kRun, run_of(record), record.failure};
  }
}

std::optional<Failure> pending_interrupt() {
  try {
    wait_for_input({}, 0);
    return std::nullopt;
  } catch (const Interrupted& interrupt) {
    return failure_of(interrupt, Phase::kInputs);
  }
}

bool wants_traces(const PlannedBenchmark& planned) {
  return std::ranges::any_of(planned.options.typed, [](const auto& use) {
    return use.first == "--profile" || contains(use.second, "profile");
  });
}

// Returns the interrupt that ended it, if one did.
std::optional<Failure> measure_benchmark(const PlannedBenchmark& planned, const Options& options,
                                         const Publisher& publisher, Benchmark& benchmark) {
  const ProgressMode progress = options.progress;
  Console console(progress);
  // A log gets one line for each benchmark, and not twenty.
  std::optional<Console::Subtask> quiet;
  if (progress == ProgressMode::kAuto && !is_terminal(Stream::kErr)) quiet.emplace(console);
  benchmark = {.name = planned.name,
               .created_at = utc_text(std::chrono::system_clock::now(), "%Y-%m-%dT%H:%M:%SZ"),
               .command_line = planned.options.command_line};
  auto [kind, body, failure] = measure_or_fail(planned, options, [&](bool, const auto&) {
    return Lab{.console = console,
               .traces = publisher.traces(),
               .scratch = publisher.scratch(),
               .holds_memory_to_baseline = planned.rule.fail_if_larger.has_value(),
               .holds_time_to_baseline = planned.rule.fail_if_slower.has_value(),
               .saves_answers = planned.kind != Kind::kTune && planned.kind != Kind::kOptimize};
  });
  benchmark.kind = kind;
  benchmark.body = std::move(body);
  return failure && failure->signal != 0 ? failure : std::nullopt;
}

bool has_busy_run(const Benchmark& benchmark) {
  return std::ranges::any_of(benchmark.runs(),
                             [](const LabelledRun& one) { return was_busy(*one.run); });
}

// Measures again while that may settle a gate: once for load, once to confirm a slowdown, and
// twice, each time for twice as long, for noise. Returns the interrupt that ended it, if one did.
std::optional<Failure> measure_until_settled(PlannedBenchmark planned, const Benchmark* earlier,
                                             const Options& options, const Publisher& publisher,
                                             Console& console, Benchmark& benchmark) {
  // By Retry.
  static constexpr std::array kReasons{"", "to confirm that it is slower",
                                       "in more processes, since its times vary",
                                       "since the machine was busy"};
  std::array tries_left{0, 1, planned.may_lengthen ? 2 : 0, 1};
  std::optional<Failure> interrupt = measure_benchmark(planned, options, publisher, benchmark);
  Retry retry = judge_change(benchmark, earlier, planned.rule);
  while (!interrupt && benchmark.outcome().status == Status::kOk &&
         tries_left.at(static_cast<std::size_t>(retry))-- > 0) {
    if (options.progress != ProgressMode::kOff)
      console.message("measuring again", kReasons.at(static_cast<std::size_t>(retry)));
    if (retry == Retry::kForNoise) planned = planned.with_twice_the_processes();
    Benchmark next;
    interrupt = measure_benchmark(planned, options, publisher, next);
    if (interrupt || (has_busy_run(next) && !has_busy_run(benchmark))) break;
    // A slowdown that has been seen twice needs no third look.
    tries_left.at(static_cast<std::size_t>(Retry::kToConfirm)) = retry == Retry::kForLoad ? 1 : 0;
    benchmark = std::move(next);
    retry = judge_change(benchmark, earlier, planned.rule);
  }
  return interrupt;
}

}  // namespace

int run_suite(const Options& options, Console& console) {
  if (options.suite.files.size() != 1)
    throw bad_input("suite takes one file, as in `ort_runner suite suite.toml`");
  const std::string& file = options.suite.files.front();
  const SuitePlan plan = plan_suite(file, options);
  if (options.suite.list) {
    for (const Warning& warning : plan.warnings) console.message("warning", warning.message);
    print_plan(plan, options.format);
    return 0;
  }
  const std::optional<Baseline> baseline = read_baseline(options.suite.baseline);
  const Publisher publisher(options, console, std::ranges::any_of(plan.benchmarks, wants_traces));
  defer_interrupts();
  Suite suite{.outcome = {.warnings = plan.warnings},
              .file = fs::absolute(file).lexically_normal().string()};
  std::optional<Failure> interrupt;
  for (const PlannedBenchmark& planned : plan.benchmarks) {
    if (!interrupt && !suite.benchmarks.empty()) interrupt = pending_interrupt();
    if (interrupt) {
      suite.not_run.push_back(planned.name);
      continue;
    }
    Benchmark& benchmark = suite.benchmarks.emplace_back();
    if (options.progress != ProgressMode::kOff) {
      console.message(fmt::format("{} of {}", suite.benchmarks.size(), plan.benchmarks.size()),
                      planned.name);
    }
    const InFolderOf folder(file);
    interrupt = measure_until_settled(planned, baseline ? baseline->find(planned.name) : nullptr,
                                      options, publisher, console, benchmark);
    if (const auto& error = benchmark.outcome().error;
        error && !interrupt && options.progress != ProgressMode::kOff)
      console.message("failed", split(error->message, '\n').front());
  }
  finish_suite(suite, baseline, plan.names, interrupt);
  return publisher.publish(Kind::kSuite, std::move(suite), interrupt);
}

}  // namespace ort_runner
