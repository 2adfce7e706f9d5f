#include "report/compare_guide.hpp"

#include <algorithm>
#include <array>

#include "report/field_guide.hpp"

namespace ort_runner {
namespace {

constexpr std::array<std::string_view, 5> kOfTheWholeReport{"schema_version", "kind", "created_at",
                                                            "command_line", "documentation"};
constexpr std::array<std::string_view, 4> kOfBoth{"status", "error", "warnings", "system"};

// clang-format off
constexpr auto kComparisonFields = std::to_array<std::pair<const char*, const char*>>({
  {"kind", "'compare': several cases against the first. 'tune': a search for the best settings."},
  {"status", "'ok', 'failed' if any case failed, or 'interrupted'. The other cases' figures hold all the same."},
  {"system", "The device and the runtime of the baseline."},
  {"conclusion", "The answer, in one sentence."},
  {"gate_failures", "Each --fail-if-slower, --fail-on-mismatch or --max-... that was not met. Any of them gives exit code 3."},
  {"comparison", "How the cases were judged."},
  {"comparison.objective", "Each process's score: latency (p50), tail (p99), throughput (mean time), cpu-time or memory. Less is better."},
  {"comparison.margin", "Differences up to this share count as 'same'."},
  {"comparison.time_budget_ms", "The time that measuring was allowed."},
  {"comparison.fail_if_slower", "The slowdown that fails the gate, as a share; null for no gate."},
  {"comparison.fail_on_mismatch", "Whether outputs that do not match fail the gate."},
  {"differences", "The settings and conditions that are not the same in all cases."},
  {"differences[].setting", "Its name, as in 'config'; a colon leads to one key of it."},
  {"differences[].values", "Its value in each case, in order; null for the default."},
  {"operator_differences", "With --profile, each case against the baseline. Each side is one profiled process, so small differences are noise."},
  {"operator_differences[].label", "The case."},
  {"operator_differences[].operators", "The operator types of both, the largest difference first."},
  {"operator_differences[].operators[].operator", "Its name."},
  {"operator_differences[].operators[].baseline_ms", "Its time per inference in the baseline."},
  {"operator_differences[].operators[].case_ms", "Its time in this case."},
  {"operator_differences[].operators[].difference_ms", "The case's less the baseline's."},
  {"sweeps", "Groups of cases that differ in one size alone."},
  {"sweeps[].axis", "The axis that varies or, for --shape, the elements of that input."},
  {"sweeps[].labels", "The cases, by size."},
  {"sweeps[].sizes", "The axis's size in each."},
  {"sweeps[].p50_ms", "The median latency of each."},
  {"sweeps[].peak_bytes", "The working set's peak in each."},
  {"sweeps[].time_exponent", "The power of the size that fits p50 best: 1 is linear and 2 quadratic."},
  {"sweeps[].memory_exponent", "The same for the working set's peak; null if that stays under 1 MiB."},
  {"best", "In 'tune': what to use. It is the defaults unless fresh samples confirmed something better."},
  {"best.label", "The label of its case."},
  {"best.flags", "The flags to add to those that were given; none for the defaults."},
  {"best.ratio", "Its score over that of the defaults, on the fresh samples alone."},
  {"best.ratio_low", "The lower end of that ratio's 95% interval."},
  {"best.ratio_high", "The upper end."},
  {"best.code", "Statements that make the same session options, given flags included."},
  {"best.code.cpp", "For onnxruntime_cxx_api.h."},
  {"best.code.python", "For `import onnxruntime as ort`."},
  {"best.code.java", "For the package ai.onnxruntime."},
  {"trials", "In 'tune': what the search considered."},
  {"trials[].flags", "The flags that were added."},
  {"trials[].processes", "How many processes it got before it was dropped."},
  {"trials[].ratio", "Its score over that of the defaults. A rough figure, with no interval."},
  {"trials[].outcome", "What became of it."},
  {"cases", "What was measured. The first is the baseline. Memory and outputs are those of a case's first process."},
  {"cases[].label", "Its name in the output."},
  {"cases[].flags", "The arguments that set it apart."},
  {"cases[].verdict", "'baseline'; 'same' if the whole interval is within the margin; 'faster' or 'slower' if the interval excludes 1 and the ratio is beyond the margin; otherwise 'undecided'."},
  {"cases[].p50_ms", "The median of the samples of all its processes."},
  {"cases[].p99_ms", "Their 99th percentile."},
  {"cases[].ratio", "Its score over the baseline's: the trimmed geometric mean over rounds, so not exactly the quotient of the two p50_ms. Null if either case failed."},
  {"cases[].ratio_low", "The lower end of the 95% interval, which holds for all cases together. Null with fewer than three processes."},
  {"cases[].ratio_high", "The upper end."},
  {"cases[].outputs_match", "Whether every output is within tolerance of its reference; null if they were not compared."},
  {"cases[].output_check", "The comparison of outputs."},
  {"cases[].output_check.data_sets_checked", "How many data sets were compared. It stops at a mismatch, or at 64 MiB of the baseline's outputs."},
  {"cases[].output_check.data_set", "The one that 'outputs' is about, counted from 0: the first that does not match, or else 0."},
  {"cases[].output_check.reference", "'baseline', or 'expected' for the outputs in an ONNX test-data folder."},
  {"cases[].output_check.skipped", "Why the outputs were not compared."},
  {"cases[].output_check.outputs", "Each output against its reference."},
  {"cases[].output_check.outputs[].name", "The output's name."},
  {"cases[].output_check.outputs[].problem", "Why its elements could not be compared, which is a mismatch."},
  {"cases[].output_check.outputs[].elements", "How many elements it has."},
  {"cases[].output_check.outputs[].mismatches", "How many are further than atol + rtol * |reference| from the reference, or not finite where it is."},
  {"cases[].output_check.outputs[].excused", "How many are off by over half of their value, and match only through the default atol."},
  {"cases[].output_check.outputs[].atol", "The absolute tolerance that was used."},
  {"cases[].output_check.outputs[].rtol", "The relative tolerance that was used."},
  {"cases[].output_check.outputs[].max_abs_error", "The largest error, among elements that are finite on both sides."},
  {"cases[].output_check.outputs[].max_rel_error", "The largest relative error, among those whose reference exceeds atol."},
  {"cases[].output_check.outputs[].cosine_similarity", "Of the finite elements, as two vectors."},
  {"cases[].output_check.outputs[].top_1_agreement", "The share of rows along the last axis whose largest element is in the same place."},
  {"cases[].output_check.outputs[].top_k_agreement", "The share of each row's k largest places that both sides have."},
  {"cases[].output_check.outputs[].k", "5, or half the row if that is less; 0 if the output is no list of scores."},
  {"cases[].output_check.outputs[].nans", "NaN elements in this case's output."},
  {"cases[].output_check.outputs[].infinities", "Infinite elements in this case's output."},
});

constexpr std::array kWritingUpAComparison{
  "Start with the conclusion and the warnings, and say which cases failed.",
  "Give each ratio with its interval, and name the baseline, the device and the settings that differ.",
  "'undecided' means that the samples were too few or too noisy. It does not mean 'same'.",
  "If outputs_match is false, say so beside the speed. Generated inputs do not show a model's accuracy on real data.",
  "Each case is judged against the baseline only. The order among the others is not tested.",
};
// clang-format on

}  // namespace

bool is_shared_with_cases(std::string_view field) {
  return std::ranges::count(kOfTheWholeReport, field) == 0;
}

Json comparison_documentation_json() {
  Json documentation = documentation_json();
  Json fields = Json::object();
  Json of_cases = Json::object();
  for (const auto& [path, meaning] : documentation.at("fields").items()) {
    const std::string_view top = std::string_view(path).substr(0, path.find_first_of(".["));
    if (!is_shared_with_cases(top) || std::ranges::count(kOfBoth, top) > 0) fields[path] = meaning;
    if (is_shared_with_cases(top)) of_cases["cases[]." + path] = meaning;
  }
  for (const auto& [path, meaning] : kComparisonFields) fields[path] = meaning;
  fields.update(of_cases);
  documentation["about"] = "A comparison of several cases, each of them a run of its own. " +
                           documentation.at("about").get<std::string>();
  documentation["caveats"][0] =
      "The intervals allow for the differences between processes while this comparison ran, and "
      "not "
      "for another day, load or device.";
  documentation["writing_it_up"] = kWritingUpAComparison;
  documentation["fields"] = std::move(fields);
  return documentation;
}

}  // namespace ort_runner
