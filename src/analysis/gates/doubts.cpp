#include "analysis/gates/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/comparing/run_facts.hpp"

namespace ort_runner {
namespace {

// For a batch, 1 is a real size. Any other default was asked for.
bool has_size_left_at_one(const Run& run) {
  return run.config.asked.inputs.default_dim == 1 &&
         std::ranges::any_of(run.inputs, [](const InputResult& input) {
           return input.dtype.starts_with("sequence") ||
                  !std::ranges::includes(input.batch_axes, input.default_axes);
         });
}

void add_doubt(Doubts& doubts, WarningCode::Listed code, std::string reason = "") {
  doubts.emplace_back(code, std::move(reason));
}

void drop_doubt(Doubts& doubts, WarningCode::Listed code) {
  std::erase_if(doubts, [&](const Doubt& doubt) { return doubt.code.is(code); });
}

}  // namespace

Doubt::Doubt(WarningCode warned, std::string why)
    : code(std::move(warned)),
      reason(why.empty() ? std::string(code.doubt().reason) : std::move(why)) {}

Doubts doubts_of(const Run& run) {
  Doubts doubts;
  for (const Warning& warning : run.outcome.warnings) {
    if (warning.code.doubt().undermines != 0) doubts.emplace_back(warning.code);
  }
  if (run.system.emulated) add_doubt(doubts, "emulated");
  if (!has_size_left_at_one(run)) drop_doubt(doubts, "default_dims");
  if (const InputSettings& asked = run.config.asked.inputs;
      asked.sizes_are_asked && asked.sizes == Sizes::kTypical) {
    drop_doubt(doubts, "typical_sizes");
    drop_doubt(doubts, "typical_new_tokens");
  }
  // That warning may be about the sets that a baseline lacks, so the run's own count decides.
  drop_doubt(doubts, "sampled_sets");
  if (const InputPlanResult& plan = run.input_plan;
      run.latency.sample_count > 0 && plan.data_sets_timed < plan.data_sets) {
    add_doubt(doubts, "sampled_sets",
              fmt::format("only {} of {} {} were timed. Measure for longer", plan.data_sets_timed,
                          plan.data_sets, run.shapes.empty() ? "data sets" : "shapes"));
  }
  return doubts;
}

Doubts doubts_of(const Comparison& comparison, const ComparedCase& one) {
  const Run& baseline = comparison.cases.front().run;
  Doubts doubts;
  if (differ_in_tokens(baseline, one.run))
    add_doubt(doubts, "inputs_differ", "it made a different number of tokens from the baseline");
  if (hardware_of(baseline) != hardware_of(one.run)) add_doubt(doubts, "device_differs");
  for (const Run* run : {&one.run, &baseline})
    std::ranges::move(doubts_of(*run), std::back_inserter(doubts));
  if (one.run.outcome.is_warned_of("sampled_sets")) add_doubt(doubts, "sampled_sets");
  // Where no output had to be left out, its infinities were compared like any other value.
  if (std::ranges::none_of(one.outputs.check.outputs,
                           [](const OutputError& output) { return output.skipped.has_value(); })) {
    drop_doubt(doubts, "empty_output");
    drop_doubt(doubts, "nonfinite_output");
  }
  // NaN on both sides hides whatever the two would have computed.
  if (std::ranges::any_of(one.outputs.check.outputs,
                          [](const OutputError& output) { return output.nans > 0; }))
    add_doubt(doubts, "nonfinite_output");
  return doubts;
}

Doubts doubts_of(const Accuracy& accuracy, const AccuracyCase& one) {
  Doubts doubts = doubts_of(one.run);
  if (accuracy.data.is_generated) add_doubt(doubts, "generated_samples");
  for (Doubt& doubt : doubts_of(accuracy.cases.front().run)) {
    if ((doubt.code.doubt().undermines & ~(aspect::kTime | aspect::kMemory)) != 0)
      doubts.push_back(std::move(doubt));
  }
  // One sample may well have no answer, such as a picture without any object.
  if (std::ranges::none_of(one.outputs, &OutputAccuracy::shows_nothing))
    drop_doubt(doubts, "empty_output");
  return doubts;
}

std::optional<std::string> reason_to_doubt(const Doubts& doubts, Aspects rests_on) {
  for (const auto& [code, place, kind] : kWarningKinds) {
    if (kind.severity < Severity::kUnsettles || (kind.undermines & rests_on) == 0) continue;
    for (const Doubt& doubt : doubts) {
      if (doubt.code.name() == code) return doubt.reason;
    }
  }
  return std::nullopt;
}

Words labels_of(const Doubts& doubts, Aspects shown) {
  Words labels;
  for (const Doubt& doubt : doubts) {
    const DoubtKind& kind = doubt.code.doubt();
    if ((kind.undermines & shown) != 0 && std::ranges::count(labels, kind.label) == 0)
      labels.emplace_back(kind.label);
  }
  return labels;
}

Words circumstances_of(const Outcome& outcome) {
  Words all;
  for (const Warning& warning : outcome.warnings) {
    const std::string_view own = warning.code.doubt().circumstance;
    if (!own.empty() && std::ranges::count(all, own) == 0) all.emplace_back(own);
  }
  return all;
}

bool differ_in_tokens(const Run& baseline, const Run& rival) {
  const auto tokens = [](const Run& run) {
    return run.generation ? run.generation->new_tokens : 0;
  };
  return tokens(baseline) != tokens(rival);
}

}  // namespace ort_runner
