#pragma once

#include <variant>

#include "result/accuracy.hpp"

// Named measurements of any kind, each against the one of its name in an earlier report.
namespace ort_runner {

enum class Kind : std::uint8_t { kRun, kCompare, kTune, kAccuracy, kOptimize, kSuite };
inline constexpr std::array<std::string_view, 6> kKindNames{"run",      "compare",  "tune",
                                                            "accuracy", "optimize", "suite"};
constexpr const auto& names_of(Kind) { return kKindNames; }

// 'tune' and 'optimize' have a Comparison too.
using Measurement = std::variant<Run, Comparison, Accuracy>;

struct LabelledRun {
  std::optional<std::string> label;  // none for a plain run
  const Run* run = nullptr;
};

// clang-format off
struct Change {
  FIELD(std::optional<std::string>, label, "The case; null for a plain run.");
  FIELD(Verdict, verdict, "'same' if the whole interval is within the margin; 'faster' or 'slower' if the interval excludes 1 and the ratio is beyond the margin; otherwise 'undecided'.");
  FIELD(std::optional<double>, baseline_p50_ms, "Its p50 in the baseline.");
  FIELD(std::optional<std::uint64_t>, baseline_memory_bytes, "Its weights plus the working set's peak in the baseline.");
  FIELD(std::optional<std::uint64_t>, memory_bytes, "The same now. Null where the two cannot be compared, or a rise may be only the spread between processes.");
  FIELD(std::optional<double>, baseline_score, "In 'accuracy', its score's value in the baseline.");
  FIELD(std::optional<Agreement>, answers, "How many of the baseline's answers it keeps; null without given data, or if they could not be compared.");
  FIELD(std::optional<std::string>, answers_not_compared, "Why they could not.");
  FIELD(std::optional<double>, ratio, "The trimmed geometric mean of its processes' p50, over the baseline's.");
  FIELD(std::optional<double>, ratio_low, "The lower end of the 95% interval, which takes three processes.");
  FIELD(std::optional<double>, ratio_high, "The upper end.");
  FIELD(std::optional<bool>, is_of_cpu_time, "Null unless the machine was busy in either run. If true, the ratio is of CPU time, and its interval allows for what the load may have added. If false, CPU time could not tell either, so there is no interval.");
  FIELD(std::optional<bool>, is_of_one_thread, "Null unless a virtual machine's CPUs lay further apart in one of two saved runs. If true, the ratio is from their times on one thread. If false, the interval allows for all that the distance may have added.");
  FIELD(std::vector<ShapeRatio>, shape_ratios, "With several shapes or data sets, the same for each shape.");
  FIELD(std::vector<GenerationRatio>, generation_ratios, "For a generation, each prompt's figures and tokens against the baseline's.");
  FIELD(std::vector<Difference>, differences, "What else changed: the model's hash, the inputs, the runtime, the device or a setting. The baseline's value comes first.");
};

struct Benchmark {
  FIELD(std::string, name, "Its name in the file. Its other fields are those of a report of its kind.");
  FIELD(Kind, kind, "'run', 'compare', 'tune', 'accuracy' or 'optimize'. One that failed before it had any case is a 'run' without samples.");
  FIELD(std::string, created_at, "When it started, in UTC.");
  FIELD(Words, command_line, "A command that measures it alone.");
  FIELD(std::optional<Change>, change, "Against the baseline's benchmark of this name; of several cases, the one with the largest ratio. Null unless both finished.");
  FIELD(std::vector<Change>, case_changes, "The same for each case that both have; empty for a plain run.");
  FIELD_AS(Measurement, body, "", "");

  const Outcome& outcome() const { return std::visit([](const auto& held) -> const Outcome& { return held.outcome; }, body); }
  Outcome& outcome() { return std::visit([](auto& held) -> Outcome& { return held.outcome; }, body); }

  const Change* change_of(const std::optional<std::string>& label) const {
    if (!label) return change ? &*change : nullptr;
    const auto found = std::ranges::find(case_changes, label, &Change::label);
    return found != case_changes.end() ? &*found : nullptr;
  }

  // A plain run, or else each case.
  std::vector<LabelledRun> runs() const {
    std::vector<LabelledRun> all;
    std::visit([&](const auto& held) {
      if constexpr (requires { held.cases; }) {
        for (const auto& one : held.cases) all.push_back({one.label, &one.run});
      } else {
        all.push_back({std::nullopt, &held});
      }
    }, body);
    return all;
  }
};

using Benchmarks = std::vector<Benchmark>;

struct BaselineResult {
  FIELD(std::string, path, "What --baseline named.");
  FIELD(std::optional<std::string>, created_at, "When that report was started; null if there is no such file.");
  FIELD(Words, added, "The benchmarks of this report that it lacks.");
  FIELD(Words, gone, "Its benchmarks that the suite's file no longer has.");
};

struct Suite {
  FIELD_AS(Outcome, outcome, "", "");
  FIELD(std::string, conclusion, "The answer, in one sentence.");
  FIELD(std::string, file, "The suite's file.");
  FIELD(SystemResult, system, "The device, and the runtime of the first benchmark.");
  FIELD(std::optional<BaselineResult>, baseline, "The earlier report; null without --baseline.");
  FIELD(Words, not_run, "The benchmarks that had not started when the suite was interrupted.");
  FIELD(Benchmarks, benchmarks, "What was measured, in the file's order. They are not compared with each other.");
};
// clang-format on

}  // namespace ort_runner
