#include "experiment/memory/weight_trials.hpp"

#include <functional>

#include "analysis/run/large_weights.hpp"
#include "analysis/run/run_result.hpp"
#include "experiment/process.hpp"
#include "model/model_file.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

// A note is not worth a long wait, or a large file on a small device.
constexpr double kSlowestLoadToRepeatMs = 3000;
constexpr std::uint64_t kMostBytesToSave = 1 << 30;

// The memory of the weights, when every model is loaded as `change` says.
std::optional<std::uint64_t> weights_when(const Plan& plan, const Lab& lab,
                                          const std::function<void(LoadRequest&)>& change) {
  Workload workload = workload_of(plan);
  std::ranges::for_each(workload.models, change);
  Process process(lab, plan.schedule(), lab.events());
  process.load(plan.measured.runtime, workload, {}, true);
  process.worker->unload();
  // No inference has read the mapped weights in, so all of them count.
  const WeightsMemory weights = memory_of(process.record).weights;
  const auto copied = private_part_of(weights);
  return copied ? std::optional(*copied + weights.mapped_bytes.value_or(0)) : std::nullopt;
}

// The weights of each model, as the runtime changed it.
OptimizedWeights optimized_weights(const Plan& plan, const Lab& lab) {
  OptimizedWeights all;
  for (LoadRequest request : workload_of(plan).models) {
    const StagedFile saved(lab.scratch / "optimized.onnx");
    request.optimized_model_path = saved.path().string();
    Process process(lab, plan.schedule(), lab.events());
    process.load(plan.measured.runtime, {.models = {request}}, {});
    process.worker->unload();
    for (const auto& [type, total] : read_model(saved.path().string()).weights.by_type)
      all[type] += total.bytes;
  }
  return all;
}

}  // namespace

void try_causes_of_large_weights(Record& record, const Lab& lab) {
  const Plan& plan = *record.plan;
  const auto excess = excess_weights(record);
  if (!excess || !plan.engine().has_arena ||
      record.first().load.value().load_ms > kSlowestLoadToRepeatMs)
    return;
  WeightTrials& trials = record.weight_trials;
  const auto attempt = [&](bool is_possible, const auto& trial) {
    try {
      if (is_possible && !cause_of_excess(record, *excess)) trial();
    } catch (const Error&) {
      return;
    }
  };
  attempt(plan.model().format == ModelFormat::kOnnx && excess->held <= kMostBytesToSave,
          [&] { trials.optimized = optimized_weights(plan, lab); });
  attempt(!plan.measured.session.disable_cpu_arena, [&] {
    trials.without_arena_bytes =
        weights_when(plan, lab, [](LoadRequest& one) { one.settings.disable_cpu_arena = true; });
  });
  attempt(true, [&] {
    trials.unpacked_bytes = weights_when(plan, lab, [](LoadRequest& one) {
      one.settings.session_config["session.disable_prepacking"] = "1";
    });
  });
}

}  // namespace ort_runner
