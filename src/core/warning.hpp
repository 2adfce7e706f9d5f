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

struct WarningKind {
  std::string_view code;
  Beside place = Beside::kNothing;
};

// The codes are released names, and docs/report.md explains each.
// clang-format off
inline constexpr auto kWarningKinds = std::to_array<WarningKind>({
  {"unknown_dim"}, {"unfixed_dims"}, {"unused_flag"}, {"tract_threads"}, {"android_shell"},
  {"converted_input"},
  {"nothing_compiled"}, {"inputs_differ"}, {"loose_tolerance"}, {"baseline_replaced"},
  {"output_not_checked"}, {"no_baseline"}, {"gates_replaced"},
  {"generated_samples"}, {"doubtful_labels"}, {"outputs_paired"}, {"unsplit_output"},
  {"shared_scales"},
  {"intra_against_inter"}, {"tract_one_thread"}, {"optimization_level_differs"},
  {"runtime_version_differs"}, {"cold_first_run"}, {"not_interleaved"}, {"few_processes"},
  {"device_differs"}, {"settings_differ"}, {"gate_undecided"}, {"debug_runtime", Beside::kRun},
  {"verbose_log", Beside::kRun}, {"default_dims", Beside::kRun}, {"guessed_dims", Beside::kRun},
  {"toy_size", Beside::kRun}, {"typical_sizes", Beside::kRun}, {"damaged_config", Beside::kRun},
  {"undecoded_input", Beside::kRun},
  {"too_many_threads", Beside::kRun}, {"partial_placement", Beside::kRun},
  {"value_dependent", Beside::kRun}, {"empty_output", Beside::kRun},
  {"nonfinite_output", Beside::kRun}, {"weights_as_inputs", Beside::kRun},
  {"one_call", Beside::kRun}, {"cache_wrong"}, {"cache_not_checked", Beside::kLatency},
  {"state_on_host", Beside::kLatency}, {"guessed_wiring", Beside::kRun},
  {"state_overruled", Beside::kRun}, {"state_grows", Beside::kLatency},
  {"chunk_size_not_given", Beside::kRun},
  {"tract_settings", Beside::kRun}, {"other_engine", Beside::kRun},
  {"incomplete_run", Beside::kLatency}, {"no_warmup", Beside::kLatency},
  {"few_samples", Beside::kLatency}, {"sample_limit", Beside::kLatency},
  {"emulated", Beside::kLatency}, {"nnapi_reference", Beside::kLatency},
  {"coreml_units", Beside::kLatency},
  {"mixed_shapes", Beside::kLatency}, {"throttled", Beside::kLatency},
  {"busy_machine", Beside::kLatency}, {"short_warmup", Beside::kLatency},
  {"drift", Beside::kLatency}, {"two_peaks", Beside::kLatency},
  {"sampled_sets", Beside::kLatency},
  {"precision_not_reached", Beside::kLatency}, {"memory_shared", Beside::kMemory},
  {"memory_incomplete", Beside::kMemory}, {"memory_swapped", Beside::kMemory},
  {"heap_not_returned", Beside::kMemory}, {"large_weights", Beside::kMemory}});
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
