#include "analysis/layers/cure_results.hpp"
#include "analysis/layers/layer_results.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// The trial takes as many samples as run in this time, and at least one.
constexpr double kSaturationMs = 200;
constexpr double kMostSaturationSamples = 8;

// Of the known error's power. A few products saturate in most models, and do less than rounding.
constexpr double kSaturatedShare = 0.1;

double error_of_saturation(const Replay& replay, double sample_ms) {
  Plan exact = replay.plan;
  avoid_saturation(exact);
  const double fitting =
      std::clamp(kSaturationMs / std::max(sample_ms, 1.0), 1.0, kMostSaturationSamples);
  const std::array samples{
      SampleRange{0, std::min(replay.count, static_cast<std::size_t>(fitting))}};
  const Replay::Outputs wanted = replay.outputs(workload_of(exact), samples);
  return error_between(wanted, replay.outputs(workload_of(replay.plan), samples));
}

}  // namespace

bool does_processor_saturate(const Plan& plan, const Lab& lab) {
  const Process process(lab, plan.schedule(), lab.events());
  process.worker->start(plan.measured.runtime);
  return process.worker->do_products_saturate();
}

void avoid_saturation(Plan& plan) { plan.measured.session.session_config[kExactProducts] = "1"; }

void find_saturation(const Replay& replay, double sample_ms, double known_error,
                     const std::function<WithoutSaturation()>& without_it,
                     ProcessorFaults& faults) {
  const Plan& plan = replay.plan;
  // Other providers leave some nodes to the CPU, so they are tried too.
  if (known_error == 0 || plan.files.precision() != Precision::kQuantised ||
      !plan.engine().has_session_settings)
    return;
  const char* const cures =
      "Quantise again with reduce_range=True or with uint8 weights, or run it with";
  bool is_prone = false;
  double error = 0;
  try {
    is_prone = does_processor_saturate(plan, replay.lab);
    if (is_prone) error = error_of_saturation(replay, sample_ms);
  } catch (const Error& failure) {
    if (!is_prone) return;  // A reduced runtime may lack that operator, and so cannot saturate.
    faults.warnings.push_back(
        {"saturated_products",
         fmt::format("This processor's uint8 by int8 products saturate. The trial that would show "
                     "what that does to this model, with {}=1, did not run ({}). To rule it out, "
                     "quantise again with reduce_range=True or with uint8 weights.",
                     kExactProducts, one_line(failure.brief()))});
    return;
  }
  if (error < std::max(kSaturatedShare * std::min(known_error, 1.0), kNegligibleError)) return;
  faults.saturates = true;
  const auto [figures, share_won_back] = without_it ? without_it() : WithoutSaturation();
  if (share_won_back.value_or(1) < kSaturatedShare) return;  // The loss is the file's own.
  const auto sqnr = sqnr_of_error(error);
  faults.warnings.push_back(
      {"saturated_products",
       fmt::format(
           "This processor saturates sums of uint8 by int8 products, as x86 without VNNI "
           "does. In a trial that alone {}.{} {} --session-config {}=1.",
           sqnr ? fmt::format("left the outputs an SQNR of {:.1f} dB", *sqnr) : "broke the outputs",
           figures.empty() ? "" : " Without it, the same file " + figures + ".", cures,
           kExactProducts)});
}

}  // namespace ort_runner
