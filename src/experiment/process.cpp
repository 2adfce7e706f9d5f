#include "experiment/process.hpp"

#include "platform/interrupts.hpp"

namespace ort_runner {

Workload workload_of(const Prepared& prepared) {
  const Case& measured = prepared.measured;
  const ModelInfo& model = prepared.model;
  Workload workload{measured.runtime,
                    {.model_path = model.file.path,
                     .format = model.format,
                     .settings = measured.session,
                     .fixed_dims = prepared.fixed_dims,
                     .io_binding = measured.io_binding,
                     .allow_emulation = measured.allow_emulation},
                    {model.file.path},
                    {prepared.plan.all_sets()}};
  for (const ModelFile& data : model.external_data) workload.files.push_back(data.path);
  for (const ValueInfo& output : model.outputs) workload.step.outputs.push_back(output.name);
  if (!prepared.wiring) return workload;
  if (prepared.generates()) workload.step.outputs.clear();
  Workload::Loop& loop = workload.loop.emplace(Workload::Loop{*prepared.wiring});
  for (const StageModel& stage : prepared.files.stages)
    loop.earlier_models.emplace_back(stage.model.file.path, stage.model.format);
  loop.earlier_models.pop_back();
  return workload;
}

void Process::load(const Workload& workload, bool reads_memory) {
  const auto end_phase = [&](Phase next) {
    const auto snapshot = reads_memory ? worker->read_memory() : std::nullopt;
    phase = next;
    return snapshot;
  };
  if (workload.loop && workload.loop->wiring.new_tokens > 0) {
    tokens = workload.loop->wiring.new_tokens;
    stages = std::ssize(workload.loop->wiring.stages);
  }
  record.runtime = worker->start(workload.runtime);
  record.setup_ms = worker->prime(workload.request.settings);
  record.memory.runtime = end_phase(Phase::kInputs);
  if (!workload.step.data_sets.empty())
    record.input_hashes = worker->make_inputs(workload.step.data_sets);
  record.memory.inputs = end_phase(Phase::kLoad);
  record.load = worker->load(workload);
  if (reads_memory) record.arena_loaded = worker->read_arena();
  record.memory.loaded = end_phase(Phase::kLoad);
}

Samples Process::run_aside(std::int64_t iterations, std::int64_t callers, std::int64_t turn_length,
                           std::vector<GenerationTimes>* generations) const {
  const Schedule schedule{.warmup = 0,
                          .iterations = iterations,
                          .iteration_timeout_s = iteration_timeout_s,
                          .callers = callers};
  Samples samples;
  worker->time(
      {.schedule = schedule, .turn_length = turn_length, .tokens = tokens, .stages = stages},
      {samples, samples, generations});
  return samples;
}

Failure failure_of(const std::exception& exception, Phase phase) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  const auto* interrupt = dynamic_cast<const Interrupted*>(&exception);
  return {phase, error != nullptr ? *error : Error(Cause::kOther, exception.what()),
          interrupt != nullptr ? interrupt->signal() : 0};
}

}  // namespace ort_runner
