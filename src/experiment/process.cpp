#include "experiment/process.hpp"

#include <set>
#include <utility>

#include "analysis/run/set_groups.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"

namespace ort_runner {

Workload workload_of(const Plan& plan) {
  Workload workload{.step = plan.step, .wiring = plan.wiring};
  for (const StageModel& stage : plan.files.stages) {
    workload.models.push_back({.model_path = stage.model.file.path,
                               .format = stage.model.format,
                               .settings = plan.measured.session,
                               .fixed_dims = plan.fixed_dims(),
                               .io_binding = plan.measured.io_binding,
                               .allow_emulation = plan.measured.allow_emulation});
  }
  for (const ModelFile& file : plan.files.all_files()) workload.files.push_back(file.path);
  for (const ValueInfo& output : plan.outputs) {
    if (plan.media && plan.media->audio_output == output.name)
      workload.audio_output = workload.outputs.size();
    workload.outputs.push_back(output.name);
  }
  return workload;
}

void Process::load(const RuntimeSettings& runtime, const Workload& workload,
                   const DataRecipes& data_sets, bool reads_memory) {
  const auto end_phase = [&](Phase next) {
    const auto snapshot = reads_memory ? worker->read_memory() : std::nullopt;
    phase = next;
    return snapshot;
  };
  record.runtime = worker->start(runtime);
  record.setup_ms = worker->prime(workload.models.back().settings);
  record.memory.runtime = end_phase(Phase::kInputs);
  if (!data_sets.empty()) record.input_hashes = worker->make_inputs(data_sets);
  record.memory.inputs = end_phase(Phase::kLoad);
  record.load = worker->load(workload);
  if (reads_memory) record.arena_loaded = worker->read_arena();
  record.memory.loaded = end_phase(Phase::kLoad);
}

Samples Process::run_aside(std::int64_t iterations, std::int64_t callers, std::int64_t turn_length,
                           std::vector<SampleParts>* parts) const {
  const Schedule schedule{.warmup = 0,
                          .iterations = iterations,
                          .iteration_timeout_s = iteration_timeout_s,
                          .callers = callers};
  Samples samples;
  worker->time({.schedule = schedule, .turn_length = turn_length}, {samples, samples, parts});
  return samples;
}

void Process::warm_every_shape(const Plan& plan, TimingRequest& timed) {
  if (timed.pass.empty() || timed.schedule.warmup == 0 || plan.traits().carries_state) return;
  const SetList alike = first_sets_alike(plan.inputs);
  std::set<std::size_t> shapes;
  SetList places;  // where the pass first meets each shape
  for (std::size_t i = 0; i < timed.pass.size(); ++i) {
    if (shapes.insert(alike.at(timed.pass[i])).second) places.push_back(i);
  }
  if (std::cmp_less(places.back(), timed.schedule.warmup)) return;
  TimingRequest request{.schedule = {.warmup = 0,
                                     .iterations = std::ssize(places),
                                     .iteration_timeout_s = iteration_timeout_s}};
  request.schedule.duration_s = request.first_pass_s = timed.first_pass_s;
  for (const std::size_t place : places) request.pass.push_back(timed.pass[place]);
  const Phase before = std::exchange(phase, Phase::kWarmup);
  worker->time(request, {record.warmup, record.warmup});
  phase = before;
  if (record.warmup.size() < places.size()) timed.pass.resize(places[record.warmup.size()]);
}

void Process::repeat_lone_shapes(const Plan& plan) {
  constexpr std::size_t kMostRepeats = 6;
  if (!plan.inputs.cycle.empty() || plan.traits().carries_state) return;
  const SetList alike = first_sets_alike(plan.inputs);
  std::map<std::size_t, SetList> calls;  // by shape
  for (const Samples* samples : {&record.warmup, &record.samples}) {
    for (const Sample& sample : *samples) calls[alike.at(sample.set)].push_back(sample.set);
  }
  SetList lone;
  for (const auto& [shape, sets] : calls) {
    if (calls.size() > 1 && sets.size() == 1) lone.push_back(sets.front());
  }
  if (lone.empty()) return;
  const std::size_t count = std::min(lone.size(), kMostRepeats);
  TimingRequest request{.schedule = {.warmup = 0,
                                     .iterations = static_cast<std::int64_t>(count),
                                     .iteration_timeout_s = iteration_timeout_s}};
  for (std::size_t i = 0; i < count; ++i) request.pass.push_back(lone[i * lone.size() / count]);
  worker->time(request, {record.shape_changes, record.shape_changes});
}

Failure failure_of(const std::exception& exception, Phase phase) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  const auto* interrupt = dynamic_cast<const Interrupted*>(&exception);
  try {
    // Whatever went wrong, a file that has changed comes first.
    if (interrupt == nullptr) check_files(Watched::kAll);
  } catch (const FileChanged& change) {
    return {phase, Error(Cause::kFileChanged, change.what())};
  }
  if (dynamic_cast<const FileChanged*>(&exception) != nullptr)
    return {phase, Error(Cause::kFileChanged, exception.what())};
  return {phase, error != nullptr ? *error : Error(Cause::kOther, exception.what()),
          interrupt != nullptr ? interrupt->signal() : 0};
}

}  // namespace ort_runner
