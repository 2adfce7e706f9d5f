#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/members.hpp"

namespace ort_runner {

// Where a warning stands in a terminal: beside the figures that it qualifies, or on its own.
enum class Beside : std::uint8_t { kNothing, kRun, kLatency, kMemory };

// What a figure or a gate rests on, as bits.
using Aspects = unsigned;

namespace aspect {
inline constexpr Aspects kTime = 1U;
inline constexpr Aspects kMemory = 2U;
inline constexpr Aspects kOutputs = 4U;
inline constexpr Aspects kScore = 8U;        // outputs against labels
inline constexpr Aspects kDifference = 16U;  // that two runs can be compared
inline constexpr Aspects kRealTime = 32U;    // the length of the media that a call covers
inline constexpr Aspects kWork = kTime | kMemory | kOutputs;
}  // namespace aspect

// Each also does what those before it do.
enum class Severity : std::uint8_t {
  kNoted,      // tables, histories and the formats for CI show its label
  kUnsettles,  // a gate that would pass is not settled
  kVoidsTimes  // the first sentence says so, and histories and trackers leave the times out
};

// A reason not to trust a figure.
struct DoubtKind {
  Aspects undermines = 0;
  Severity severity = Severity::kNoted;
  std::string_view label;         // a note in a table
  std::string_view reason;        // follows ", but " in a gate's message
  std::string_view circumstance;  // part of the first sentence
};

inline constexpr DoubtKind kNoDoubt;

struct WarningKind {
  constexpr WarningKind(std::string_view name, Beside beside, DoubtKind kind)
      : code(name), place(beside), doubt(kind) {}

  std::string_view code;
  Beside place;
  DoubtKind doubt;
};

// The codes are released names, and docs/reference/warnings.md explains each. Of several doubts, a
// gate names the one that comes first here.
// clang-format off
inline constexpr auto kWarningKinds = [] {
  using enum Beside;
  using enum Severity;
  return std::to_array<WarningKind>({
    {"emulated", kLatency, {aspect::kTime | aspect::kMemory, kVoidsTimes, "EMULATED", "it ran on an emulator", "under emulation"}},
    {"cache_wrong", kNothing, {aspect::kWork, kVoidsTimes, "WIRED WRONGLY", "the loop is wired wrongly", "in a loop that is WIRED WRONGLY"}},
    {"hidden_overflow", kNothing, {aspect::kOutputs, kUnsettles, "a hidden float16 overflow", "it overflows float16, which this provider hides by computing in float32", "with a float16 OVERFLOW that this provider hides"}},
    {"overflow_not_checked", kNothing, {aspect::kOutputs, kNoted, "not checked for float16 overflow"}},
    {"cache_parts", kLatency, {aspect::kWork, kUnsettles, "a cache that parts from whole passes", "steps on the cache and whole passes give different logits from some length on"}},
    {"generated_samples", kNothing, {aspect::kOutputs, kUnsettles, "generated samples", "the inputs were generated. Give --data"}},
    {"doubtful_labels", kNothing, {aspect::kScore, kUnsettles, "doubtful labels", "the labels do not seem to be those of the samples"}},
    {"inputs_differ", kNothing, {aspect::kDifference, kUnsettles, "", "its inputs are not the baseline's"}},
    {"device_differs", kNothing, {aspect::kDifference, kUnsettles, "", "the baseline was measured on another machine"}},
    {"busy_baseline", kNothing, {aspect::kDifference, kUnsettles, "", "the baseline was measured on a busy machine. Record it again"}},
    {"unknown_dim", kNothing, {aspect::kWork, kUnsettles, "an ignored --dim", "a --dim was ignored"}},
    {"toy_size", kRun, {aspect::kWork, kUnsettles, "a toy size", "a toy size was timed"}},
    {"default_dims", kRun, {aspect::kWork, kUnsettles, "a size left at 1", "a size was left at 1"}},
    {"guessed_dims", kRun, {aspect::kWork, kUnsettles, "guessed sizes", "a size was guessed"}},
    {"typical_sizes", kRun, {aspect::kWork, kUnsettles, "typical sizes", "its sizes were not asked for. Give yours, or accept these with --sizes typical"}},
    {"typical_new_tokens", kRun, {aspect::kTime | aspect::kMemory, kUnsettles, "typical new tokens", "the number of new tokens was not asked for. Give yours with --new-tokens, or accept this one with --sizes typical"}},
    {"chunk_size_not_given", kRun, {aspect::kWork, kUnsettles, "a guessed chunk size", "the size of a chunk was not given"}},
    {"state_grows", kLatency, {aspect::kWork, kUnsettles, "a growing state", "a longer stream would be slower"}},
    {"state_empty", kRun, {aspect::kWork, kUnsettles, "an empty state", "a state stayed empty"}},
    {"state_frozen", kRun, {aspect::kWork, kUnsettles, "a frozen state", "a state never changed"}},
    {"media_length_unknown", kRun, {aspect::kRealTime, kUnsettles, "media of unknown length", "the real length of the media is not known. Give --chunk"}},
    {"sampled_sets", kLatency, {aspect::kTime, kUnsettles, "not all data timed", "not every data set was timed in both runs"}},
    {"nonfinite_output", kRun, {aspect::kOutputs, kUnsettles, "NaN or infinite outputs", "an output has NaN or infinity on these inputs. Give real data"}},
    {"empty_output", kRun, {aspect::kOutputs, kUnsettles, "an empty output", "these inputs leave an output empty. Give real data"}},
    {"memory_grows", kMemory, {aspect::kMemory, kUnsettles, "memory that grows", "it grows with each call"}},
    {"memory_incomplete", kMemory, {aspect::kMemory, kUnsettles, "more memory in the provider", "the provider keeps more outside the process"}},
    {"memory_swapped", kMemory, {aspect::kMemory, kUnsettles, "memory swapped out", "more was swapped out"}},
    // These figures are true, but may not be the ones that the user came for.
    {"lost_class", kRun, {aspect::kOutputs, kNoted, "a LOST class"}},
    {"one_call", kRun, {aspect::kTime | aspect::kMemory, kNoted, "one call of a loop"}},
    {"saturated_products", kNothing, {aspect::kOutputs, kNoted, "int8 products that saturate here", "", "on a processor whose int8 products SATURATE"}},
    {"partial_placement", kRun, {aspect::kTime, kNoted, "partly on the CPU"}},

    // These can only make a figure too high, so an absolute limit that it meets is met.
    {"busy_machine", kLatency, kNoDoubt}, {"throttled", kLatency, kNoDoubt},
    {"too_many_threads", kRun, kNoDoubt}, {"debug_runtime", kRun, kNoDoubt},
    {"verbose_log", kRun, kNoDoubt}, {"no_warmup", kLatency, kNoDoubt},
    {"short_warmup", kLatency, kNoDoubt}, {"cold_first_run", kNothing, kNoDoubt},
    {"nnapi_reference", kLatency, kNoDoubt}, {"state_on_host", kLatency, kNoDoubt},
    {"heap_not_returned", kMemory, kNoDoubt}, {"slow_new_shape", kLatency, kNoDoubt},
    // The gates allow for these by their own intervals, counts and checks.
    {"few_samples", kLatency, kNoDoubt}, {"few_processes", kNothing, kNoDoubt},
    {"precision_not_reached", kLatency, kNoDoubt}, {"sample_limit", kLatency, kNoDoubt},
    {"incomplete_run", kLatency, kNoDoubt}, {"mixed_shapes", kLatency, kNoDoubt},
    {"memory_shared", kMemory, kNoDoubt}, {"output_not_checked", kNothing, kNoDoubt},
    {"file_changed", kNothing, kNoDoubt},
    // These say how a figure came about.
    {"drift", kLatency, kNoDoubt}, {"two_peaks", kLatency, kNoDoubt},
    {"generates", kRun, kNoDoubt}, {"damaged_config", kRun, kNoDoubt},
    {"unfixed_dims", kNothing, kNoDoubt}, {"value_dependent", kRun, kNoDoubt},
    {"converted_input", kNothing, kNoDoubt}, {"undecoded_input", kRun, kNoDoubt},
    {"weights_as_inputs", kRun, kNoDoubt}, {"large_weights", kMemory, kNoDoubt},
    {"guessed_wiring", kRun, kNoDoubt}, {"state_overruled", kRun, kNoDoubt},
    {"cache_not_checked", kLatency, kNoDoubt}, {"android_shell", kNothing, kNoDoubt},
    {"coreml_units", kLatency, kNoDoubt},
    {"outputs_paired", kNothing, kNoDoubt}, {"unsplit_output", kNothing, kNoDoubt},
    {"cache_switch", kLatency, kNoDoubt},
    {"idle_spinning", kLatency, kNoDoubt}, {"prepared_data", kRun, kNoDoubt},
    // These say what sets two cases apart, which is what a comparison is for.
    {"intra_against_inter", kNothing, kNoDoubt}, {"tract_one_thread", kNothing, kNoDoubt},
    {"optimization_level_differs", kNothing, kNoDoubt}, {"settings_differ", kNothing, kNoDoubt},
    {"runtime_version_differs", kNothing, kNoDoubt}, {"not_interleaved", kNothing, kNoDoubt},
    // These are about the command.
    {"unused_flag", kNothing, kNoDoubt}, {"unused_arrays", kNothing, kNoDoubt},
    {"tract_threads", kNothing, kNoDoubt}, {"tract_settings", kRun, kNoDoubt},
    {"other_engine", kRun, kNoDoubt}, {"nothing_compiled", kNothing, kNoDoubt},
    {"baseline_replaced", kNothing, kNoDoubt}, {"no_baseline", kNothing, kNoDoubt},
    {"gates_replaced", kNothing, kNoDoubt}, {"gate_undecided", kNothing, kNoDoubt}});
}();
// clang-format on

class WarningCode {
 public:
  // A code that is not in the table does not compile.
  struct Listed {
    consteval Listed(const char* code) : name(find(code)->code) {}
    std::string_view name;
  };

  WarningCode() = default;
  WarningCode(Listed code) : name_(code.name) {}

  // A report of a later release may have any.
  static WarningCode saved(std::string name) {
    WarningCode code;
    code.name_ = std::move(name);
    return code;
  }

  const std::string& name() const { return name_; }
  Beside place() const {
    return find(name_) == kWarningKinds.end() ? Beside::kNothing : find(name_)->place;
  }
  const DoubtKind& doubt() const {
    return find(name_) == kWarningKinds.end() ? kNoDoubt : find(name_)->doubt;
  }
  bool voids_times() const { return doubt().severity == Severity::kVoidsTimes; }
  bool is(Listed code) const { return name_ == code.name; }
  bool operator==(const WarningCode&) const = default;

 private:
  static constexpr const WarningKind* find(std::string_view name) {
    return std::ranges::find(kWarningKinds, name, &WarningKind::code);
  }

  std::string name_;
};

struct Warning {
  Warning() = default;
  Warning(WarningCode::Listed listed, std::string text) : code(listed), message(std::move(text)) {}

  FIELD(WarningCode, code, "A stable name for the kind of warning.");
  FIELD(std::string, message, "The warning, with its remedy.");

  bool operator==(const Warning&) const = default;
};

}  // namespace ort_runner
