#pragma once

#include "core/warning.hpp"
#include "result/answers.hpp"
#include "result/loop.hpp"
#include "result/timing.hpp"
#include "spec/wiring.hpp"

// One case, measured.
namespace ort_runner {

enum class Status : std::uint8_t { kOk, kFailed, kInterrupted };
inline constexpr std::array<std::string_view, 3> kStatusNames{"ok", "failed", "interrupted"};
constexpr const auto& names_of(Status) { return kStatusNames; }

enum class GateOutcome : std::uint8_t { kPassed, kFailed, kNotSettled, kSkipped };
inline constexpr std::array<std::string_view, 4> kGateOutcomeNames{"passed", "failed",
                                                                   "not settled", "skipped"};
constexpr const auto& names_of(GateOutcome) { return kGateOutcomeNames; }

// clang-format off
struct Gate {
  FIELD(std::string, flag, "With its limit.");
  FIELD(GateOutcome, outcome, "'passed', 'failed', or 'not settled' where the measurement cannot tell. In a suite, 'skipped' where it needs a baseline and there is none, either without --baseline or with --allow-missing-baseline.");
  FIELD(std::string, message, "The figure that decides it, or why none does.");
  FIELD(std::optional<std::string>, label, "In a comparison, the case that it is about. In a suite's own list, the benchmark.");
  bool is_open_for_load = false;  // so that another measurement may settle it
  std::optional<double> samples_to_settle = std::nullopt;  // of a gate that its interval leaves open; 0 if none would

  std::string text() const { return flag + ": " + message; }
};

struct ErrorResult {
  FIELD(std::string, phase, "Where: runtime, inputs, load, warmup, measure, memory, outputs, optimize, compile or profile.");
  FIELD(std::string, message, "The cause and the next step.");
};

// What comes before any figure.
struct Outcome {
  FIELD(Status, status, "'ok', 'failed' or 'interrupted'. Unless it is 'ok', the figures may be partial. A comparison fails if any case does, and the other cases' figures hold all the same.");
  FIELD(std::optional<ErrorResult>, error, "What ended the run; null when the status is 'ok'.");
  FIELD(std::vector<Warning>, warnings, "What qualifies the figures. Read these first.");
  FIELD(std::vector<Gate>, gates, "The outcome of each --max-... or --fail-... flag.");
  FIELD(Words, gate_failures, "Each gate that failed and, without --lenient, each that is not settled. Any of them gives exit code 3.");

  bool is_warned_of(WarningCode::Listed code) const { return std::ranges::any_of(warnings, [&](const Warning& one) { return one.code.is(code); }); }
};

struct Run {
  FIELD_AS(Outcome, outcome, "", "");
  FIELD(std::vector<Advice>, advice, "What this run has evidence for. Most of it needs --profile.");
  // In the file only: each Reading has its own reason.
  FIELD(KeyValues, unavailable, "Why each reading that is null could not be taken, by its path.");
  FIELD(SystemResult, system, "The device and the runtime.");
  FIELD(ConditionsResult, conditions, "The machine while inferences were timed. Sensors are read before and after each process's timing, and every two seconds during it.");
  FIELD(ModelResult, model, "The model file, and what it says about itself.");
  FIELD(Compute, compute, "The multiply-accumulates of convolutions, matrix products, recurrent layers and attention, as the file's graph defines them for the first data set. Two floating-point operations make one.");
  FIELD(Config, config, "The flags. For a runtime setting, null means the runtime's own default.");
  FIELD(std::vector<InputResult>, inputs, "What the model was fed. Every inference got the same data, unless input_plan.data_sets is above 1; then this is the first set.");
  FIELD(std::optional<GivenData>, data, "What --data held, and how it was prepared; null without it.");
  FIELD(InputPlanResult, input_plan, "More on how the inputs were chosen.");
  FIELD(std::vector<OutputResult>, outputs, "What the model produced.");
  FIELD(Reading<double>, runtime_load_ms, "Loading the runtime's library and making its environment.");
  FIELD(Reading<double>, runtime_setup_ms, "The runtime's one-time set-up, paid on a one-node model before the real one.");
  FIELD(Reading<double>, load_ms, "Creating the model's session: registering the provider, reading and optimising. cold_start has all that an app pays at first.");
  FIELD(ColdStart, cold_start, "What a fresh process pays before its first result. Each figure is the median over the processes.");
  FIELD(std::vector<PlacementResult>, placement, "Which provider ran how much of the optimised graph. Empty for tract, which has only the CPU.");
  FIELD(std::optional<std::string>, profile_path, "The runtime's Chrome trace, taken in a separate process; null without --profile.");
  FIELD(std::optional<ProfileResult>, profile, "Where the time went in that trace, without the warm-up; null without --profile. Its inferences ran back to back, one at a time, on the first data set.");
  FIELD(std::vector<PartProfile>, part_profiles, "For a generation, 'profile' is that of a decode step. These are the prefill's and the other stages'.");
  FIELD(Words, runtime_log, "The last lines that the runtime printed during the measurement.");
  FIELD(Memory, memory, "Memory of the process that ran the model. The model needs its weights plus working_set.all_calls_peak_bytes.");
  FIELD(std::vector<ProcessResult>, processes, "Each process that finished its schedule. Their samples follow each other in 'latency'; the other figures are the first one's.");
  FIELD(Throughput, throughput, "The measured inferences as a whole.");
  FIELD(std::optional<Pacing>, pacing, "How --rate was kept; null without it. The schedule never slips.");
  FIELD(std::optional<Endurance>, endurance, "The first process's speed at the start and at the end; null unless it had a --duration of a second or more, or took ten. Several data sets are scaled to the first one's speed.");
  FIELD(std::vector<ShapeResult>, shapes, "Each shape of a --dim with several sizes, in the order of their turns; else empty.");
  FIELD(std::vector<StatePair>, states, "The outputs that are inputs of the next call. Only --generate and --stream feed them back.");
  FIELD(std::vector<StageResult>, stages, "Each file of a generation, in the order of their calls; else empty.");
  FIELD(std::optional<Generation>, generation, "The first of 'generations'; null without --generate.");
  FIELD(std::vector<Generation>, generations, "One for each prompt.");
  FIELD(std::optional<RealTime>, real_time, "Time against that of the audio or video; null unless the run is a stream or its media's length is known.");
  FIELD(std::vector<SavedAnswers>, saved_answers, "In a suite, what the model answered on given data, so that a later run can be held to it; else empty.");
  FIELD(Latency, latency, "Wall-clock time of single inferences. Only the runtime's Run call is inside the timer. With --generate, each sample is a whole generation.");
};
// clang-format on

}  // namespace ort_runner
