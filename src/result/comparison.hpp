#pragma once

#include "result/frontier.hpp"
#include "result/output_check.hpp"
#include "result/run.hpp"
#include "spec/settings.hpp"

// Several cases against the first.
namespace ort_runner {

enum class Verdict : std::uint8_t { kBaseline, kFaster, kSlower, kSame, kUndecided };
inline constexpr std::array<std::string_view, 5> kVerdictNames{"baseline", "faster", "slower",
                                                               "same", "undecided"};
constexpr const auto& names_of(Verdict) { return kVerdictNames; }

// clang-format off
struct ShapeRatio {
  FIELD(std::string, shape, "The sizes, a range of neighbouring ones, or one data set that stands out.");
  FIELD(std::size_t, data_sets, "How many data sets it covers.");
  FIELD(Verdict, verdict, "As for the whole case.");
  FIELD(double, ratio, "The mean of their p50s, over the baseline's.");
  FIELD(std::optional<double>, ratio_low, "The lower end of the 95% interval, which holds for all shapes and cases together.");
  FIELD(std::optional<double>, ratio_high, "The upper end.");
};

struct ComparedCase {
  FIELD(std::string, label, "Its name in the output.");
  FIELD(Words, flags, "The arguments that set it apart.");
  FIELD(Verdict, verdict, "'baseline'; 'same' if the whole interval is within the margin; 'faster' or 'slower' if the interval excludes 1 and the ratio is beyond the margin; otherwise 'undecided'.");
  FIELD(std::optional<double>, p50_ms, "The median of the samples of all its processes.");
  FIELD(std::optional<double>, p99_ms, "Their 99th percentile.");
  FIELD(std::optional<double>, ratio, "Its score over the baseline's: the trimmed geometric mean over rounds, so not exactly the quotient of the two p50_ms. Null if either case failed.");
  FIELD(std::optional<double>, ratio_low, "The lower end of the 95% interval, which holds for all cases together. Null with fewer than three processes, unless saved runs differ by more than processes ever do; it is then the ratio over that factor.");
  FIELD(std::optional<double>, ratio_high, "The upper end.");
  FIELD(std::optional<double>, fastest_ratio, "For saved runs on a quiet machine, the ratio of their fastest samples. The interval is widened to include it, since a machine's own speed can change between two runs.");
  FIELD(std::optional<bool>, is_of_cpu_time, "Null unless a busy machine kept wall time from counting. If true, the ratio is of CPU time, and the interval of saved runs allows for what the load may have added. If false, CPU time could not tell either, so there is no interval.");
  FIELD(std::optional<bool>, is_of_one_thread, "Null unless a virtual machine's CPUs lay further apart in one of two saved runs. If true, the ratio is from their times on one thread. If false, the interval allows for all that the distance may have added.");
  FIELD(std::vector<ShapeRatio>, shape_ratios, "With several shapes or data sets, the same for each shape. --fail-if-slower applies to these too.");
  FIELD(std::vector<GenerationRatio>, generation_ratios, "With --generate, each prompt's figures and tokens against the baseline's.");
  FIELD_AS(CheckedOutputs, outputs, "", "");
  FIELD_IF_ANY(TaskScore, score, "In 'optimize', the written file's against the labels. This, the agreement and sqnr_db are from the check's samples.");
  FIELD_IF_ANY(double, sqnr_db, "In 'optimize', that of its noisiest output, unless they are identical.");
  FIELD_AS(Run, run, "", "");

  bool has_failed() const { return run.outcome.status == Status::kFailed; }
};

using Cases = std::vector<ComparedCase>;

struct Judging {
  FIELD(Objective, objective, "Each process's score: latency (p50), tail (p99), throughput (mean time), cpu-time or memory. Less is better.");
  FIELD(double, margin, "Differences up to this share count as 'same'.");
  FIELD(double, time_budget_ms, "The time that measuring was allowed.");
  FIELD(std::optional<double>, fail_if_slower, "The slowdown that fails the gate, as a share; null for no gate.");
  FIELD(bool, fail_on_mismatch, "Whether outputs that do not match fail the gate.");
  FIELD(bool, strict, "Whether a gate that is not settled counts as not met.");
  FIELD(std::optional<double>, fail_if_larger, "The growth in memory that fails the gate, as a share; null for no gate.");
};

struct Difference {
  FIELD(std::string, setting, "Its name, as in 'config'; a colon leads to one key of it.");
  FIELD(std::vector<SettingValue>, values, "Its value in each case, in order; null for the default.");
};

struct OperatorChange {
  FIELD_AS(std::string, op, "operator", "Its name.");
  FIELD(double, baseline_ms, "Its time per inference in the baseline.");
  FIELD(double, case_ms, "Its time in this case.");
  FIELD(double, difference_ms, "The case's less the baseline's.");
};

struct OperatorDifferences {
  FIELD(std::string, label, "The case.");
  FIELD(std::vector<OperatorChange>, operators, "The operator types of both, the largest difference first.");
  FIELD(std::optional<std::string>, part, "Which of part_profiles; null for 'profile'.");
};

struct Sweep {
  FIELD(std::string, axis, "The axis that varies or, for --shape, the elements of that input.");
  FIELD(Words, labels, "The cases, by size.");
  FIELD(std::vector<std::int64_t>, sizes, "The axis's size in each.");
  FIELD(std::vector<std::optional<double>>, p50_ms, "The median latency of each.");
  FIELD(std::vector<std::optional<std::uint64_t>>, peak_bytes, "The working set's peak in each.");
  FIELD(std::optional<double>, time_exponent, "The power of the size that fits p50 best: 1 is linear and 2 quadratic.");
  FIELD(std::optional<double>, memory_exponent, "The same for the working set's peak; null if that stays under 1 MiB.");
};

struct SessionCode {
  FIELD(std::string, cpp, "For onnxruntime_cxx_api.h.");
  FIELD(std::string, python, "For `import onnxruntime as ort`.");
  FIELD(std::string, java, "For the package ai.onnxruntime.");
};

struct Best {
  FIELD(std::string, label, "The label of its case.");
  FIELD(Words, flags, "The flags to add to those that were given; none for the defaults.");
  FIELD(std::optional<double>, ratio, "Its score over that of the defaults, on the fresh samples alone. In 'optimize', the file's time over the original's with the same settings; for a language model, the time of a token.");
  FIELD(std::optional<double>, ratio_low, "The lower end of that ratio's 95% interval.");
  FIELD(std::optional<double>, ratio_high, "The upper end.");
  FIELD(SessionCode, code, "Statements that make the same session options, given flags included.");
  FIELD_IF_ANY(std::string, path, "In 'optimize': the file or folder that was written.");
  FIELD_IF_ANY(std::string, recipe, "In 'optimize': what it is, in words.");
  FIELD_IF_ANY(bool, kept_original, "In 'optimize': whether it is a copy of the original.");
  FIELD_IF_ANY(double, settings_ratio, "In 'optimize': its time, or for that objective its memory, with 'flags' over that without them.");
};

inline constexpr const char* kNotTried = "not tried";

struct SettingTrial {
  FIELD(Words, flags, "The flags that were added.");
  FIELD(std::int64_t, processes, "How many processes it got before it was dropped.");
  FIELD(std::optional<double>, ratio, "Its score over that of the defaults. A rough figure, with no interval.");
  FIELD(std::string, outcome, "What became of it.");
};

struct Comparison {
  FIELD_AS(Outcome, outcome, "", "");
  FIELD(std::string, conclusion, "The answer, in one sentence.");
  FIELD(SystemResult, system, "The device and the runtime of the baseline.");
  FIELD_AS(Judging, judging, "comparison", "How the cases were judged.");
  FIELD(std::vector<Difference>, differences, "The settings and conditions that are not the same in all cases.");
  FIELD(std::vector<OperatorDifferences>, operator_differences, "With --profile, each case against the baseline. Each side is one profiled process, so small differences are noise.");
  FIELD(std::vector<Sweep>, sweeps, "Groups of cases that differ in one size alone.");
  FIELD_IF_ANY(Best, best, "In 'tune' and 'optimize': what to use. It is the defaults unless fresh samples confirmed something better.");
  FIELD_IF_ANY(std::vector<SettingTrial>, trials, "In 'tune': what the search considered.");
  FIELD_IF_ANY(Choice, choice, "In 'optimize': the goal, and how the file was checked.");
  FIELD_IF_ANY(std::vector<FileCandidate>, frontier, "In 'optimize': every candidate, with its figures from the search.");
  FIELD(std::vector<ComparedCase>, cases, "What was measured. The first is the baseline. Memory and outputs are those of a case's first process.");
};
// clang-format on

}  // namespace ort_runner
