#pragma once

#include <set>

#include "spec/case.hpp"
#include "spec/task_facts.hpp"

// The rest of the table: the settings of a command, rather than of one case.
namespace ort_runner {

// An enum's values are in the order of its flag's choices.
// clang-format off
enum class Format : std::uint8_t { kHuman, kMarkdown, kCsv, kHtml, kJson,
                                   kJunit, kBencher, kGithubBenchmark };
// clang-format on
enum class ProgressMode : std::uint8_t { kAuto, kBar, kLines, kOff };

// What is compared. Less is better for each: throughput is scored as the mean time.
enum class Objective : std::uint8_t { kLatency, kTail, kThroughput, kCpuTime, kMemory, kSize };
inline constexpr std::array<std::string_view, 6> kObjectiveNames{"latency",  "tail",   "throughput",
                                                                 "cpu-time", "memory", "size"};

// clang-format off
struct Tolerances {
  SETTING(std::optional<double>, absolute, {}, kComparing, "X", .flag = "--atol", .commands = kCompare | kTune, .is_for_all_cases = true);
  SETTING(std::optional<double>, relative, {}, kComparing, "X", .flag = "--rtol", .commands = kCompare | kTune, .is_for_all_cases = true);
};

struct CompareSettings {
  SETTING(double, time_budget_s, 60, kComparing, "SECONDS", .is_above_zero = true, .commands = kCompare | kTune | kOptimize, .is_for_all_cases = true);
  SETTING(double, margin, 0.02, kComparing, "PERCENT", .commands = kCompare | kTune | kSuite | kOptimize, .is_for_all_cases = true);
  SETTINGS(Tolerances, tolerances);
  SETTING(Objective, objective, {}, kComparing, choices_of(kObjectiveNames), .commands = kTune | kOptimize, .is_for_all_cases = true);
  SETTING(std::optional<double>, fail_if_slower, {}, kComparing, "PERCENT", .commands = kCompare | kSuite, .is_for_all_cases = true);
  SETTING(std::optional<double>, fail_if_larger, {}, kComparing, "PERCENT", .commands = kCompare | kSuite, .is_for_all_cases = true);
  SETTING(bool, fail_on_mismatch, false, kComparing, "", .commands = kCompare, .is_for_all_cases = true);
  std::optional<TaskKind> task;  // by --task
  bool trusts_baseline = false;  // the other cases must then match it, not the expected outputs
  // Any round after `fewest_rounds` must fit in the time budget. `most_rounds` keeps a report small.
  std::size_t fewest_rounds = 1;
  std::size_t most_rounds = 1000;
  bool stops_when_clear = true;
  bool follows_another = false;  // so that --cooldown comes before the first case too
};

struct AccuracyLimits {
  SETTING(std::optional<double>, max_drop, {}, kGates, "PERCENT", .commands = kAccuracy | kShow | kOptimize, .is_for_all_cases = true);
  SETTING(std::optional<double>, min_agreement, {}, kGates, "PERCENT", .commands = kAccuracy | kShow | kSuite | kOptimize, .is_for_all_cases = true);
  SETTING(std::optional<double>, min_sqnr, {}, kGates, "DB", .commands = kAccuracy | kShow | kOptimize, .is_for_all_cases = true);

  bool has_gates() const { return max_drop || min_agreement || min_sqnr; }
};

struct AccuracySettings {
  SETTING(std::optional<std::string>, labels, {}, kAccuracy, "ARRAY|FILE", .file = FileRole::kReadIfFile, .commands = kAccuracy | kOptimize, .is_for_all_cases = true);
  SETTING(std::optional<std::string>, scored_output, {}, kAccuracy, "NAME", .commands = kAccuracy | kOptimize, .is_for_all_cases = true);
  SETTING(std::optional<TaskKind>, task, {}, kAccuracy, choices_of(kTaskNames), .commands = kAccuracy | kCompare | kTune | kOptimize, .is_for_all_cases = true);
  SETTING(bool, layers, false, kAccuracy, "", .commands = kAccuracy, .is_for_all_cases = true);
  SETTINGS(AccuracyLimits, limits);
};

struct OptimizeSettings {
  SETTING(std::optional<std::string>, output, {}, kOptimize, "FILE|FOLDER", .file = FileRole::kWritten, .commands = kOptimize);
  SETTING(Words, candidates, {}, kOptimize, "PATH", .flag = "--candidate", .file = FileRole::kModel, .commands = kOptimize);
  SETTING(std::optional<std::int64_t>, pick, {}, kOptimize, "N", .least = 1, .commands = kOptimize);
  SETTING(std::optional<std::string>, earlier_search, {}, kOptimize, "REPORT", .flag = "--from", .file = FileRole::kRead, .commands = kOptimize);
};

struct SuiteSettings {
  SETTING(Words, files, {}, kSuite, "FILE.toml", .flag = "--suite", .file = FileRole::kSuite, .commands = kSuite);
  SETTING(std::optional<std::string>, baseline, {}, kSuite, "REPORT", .file = FileRole::kReadIfFile, .commands = kSuite);
  SETTING(bool, allow_missing_baseline, false, kSuite, "", .commands = kSuite);
  SETTING(Words, only, {}, kSuite, "PATTERN", .commands = kSuite);
  SETTING(bool, list, false, kSuite, "", .commands = kSuite, .is_untimed = true);
};

class Host;

// All that a command line says.
struct Options {
  SETTING(Words, variations, {}, kComparing, "NAME=a,b,c", .flag = "--vary", .file = FileRole::kVariation, .commands = kCompare | kAccuracy, .is_for_all_cases = true);
  SETTING(Words, cases, {}, kComparing, "'FLAGS'", .flag = "--case", .file = FileRole::kCase, .commands = kCompare | kAccuracy, .is_for_all_cases = true);
  SETTINGS(CompareSettings, comparison);
  SETTINGS(AccuracySettings, accuracy);
  SETTINGS(OptimizeSettings, optimize);
  SETTINGS(SuiteSettings, suite);
  SETTING(Words, models, {}, kModel, "PATH", .flag = "--model", .file = FileRole::kModel);
  SETTING(KeyValues, tags, {}, kOutput, "KEY=VALUE", .flag = "--tag", .commands = kGated, .is_for_all_cases = true);
  SETTING(Words, history_sources, {}, kOutput, "PATH", .flag = "--from", .file = FileRole::kRead, .commands = kHistory);
  SETTING(KeyValues, wanted_tags, {}, kOutput, "KEY=VALUE", .flag = "--tag", .commands = kHistory);
  SETTING(double, min_change, 0.05, kOutput, "PERCENT", .commands = kHistory);
  SETTING(std::optional<std::string>, report_path, {}, kOutput, "FILE", .flag = "--report", .file = FileRole::kWritten, .commands = kGated & ~kShow, .is_for_all_cases = true);
  SETTING(std::optional<std::string>, history_path, {}, kOutput, "FILE", .flag = "--report", .file = FileRole::kWritten, .commands = kHistory);
  SETTING(Words, reports, {}, kOutput, "PATH", .flag = "--report", .file = FileRole::kRead, .commands = kShow);
  SETTING(bool, list_io, false, kModel, "", .is_untimed = true);
  SETTINGS(Case, measured);
  SETTING(bool, info, false, kProvider, "", .is_untimed = true);
  SETTING(Format, format, {}, kOutput, "human|markdown|csv|html|json|junit|bencher|github-benchmark", .flag = "--output-format", .commands = kEveryCommand, .is_for_all_cases = true);
  SETTING(std::optional<std::string>, output_dir, {}, kOutput, "DIR", .file = FileRole::kOutputDir, .is_for_all_cases = true);
  SETTING(ProgressMode, progress, {}, kOutput, "auto|bar|lines|off", .is_for_all_cases = true);
  SETTING(bool, version, false, kOutput, "", .flag = "-V,--version", .is_untimed = true);
  SETTING(bool, help, false, kOutput, "", .flag = "-h,--help", .commands = kEveryCommand, .is_untimed = true);

  Command command = kRun;
  Host* host = nullptr;      // under ort_device; the paths above are then those of the copies
  bool is_in_suite = false;  // paths then start at the suite's file
  Words command_line;
  std::set<std::string> given_flags;  // "--dim", and with its key too: "--dim batch"
  std::vector<std::pair<std::string, std::string>> typed;  // each flag and its value, in order
  Words doubts;                       // warnings about the flags themselves
};
// clang-format on

struct LabelledCase {
  std::string label;
  Words flags;  // what sets it apart
  Case measured;
};

}  // namespace ort_runner
