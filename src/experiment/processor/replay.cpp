#include "experiment/processor/replay.hpp"

#include "analysis/layers/output_distance.hpp"
#include "experiment/accuracy/sample_run.hpp"
#include "experiment/outputs/output_pass.hpp"

namespace ort_runner {

Process Replay::loaded(const Workload& workload) const {
  Process process(lab, plan.schedule(), lab.events());
  process.load(plan.measured.runtime, workload,
               subject_ != nullptr ? subject_->stand_ins() : plan.inputs.all_sets());
  return process;
}

void Replay::play(Worker& worker, SampleRange range, const Take& take,
                  const std::function<void(std::size_t)>& after) const {
  if (subject_ != nullptr) {
    SampleRun(worker, *subject_)
        .run(
            range.first, range.end,
            [&](std::size_t, std::vector<NamedTensor> outputs) { take(std::move(outputs)); },
            [&](std::size_t next) {
              after(next);
              return true;
            });
    return;
  }
  for (OutputPass pass(worker, plan); pass.calls() < range.end; after(pass.calls())) {
    std::vector<NamedTensor> outputs = pass.next();
    if (pass.calls() > range.first) take(std::move(outputs));
  }
}

Replay::Outputs Replay::outputs(const Workload& workload,
                                std::span<const SampleRange> ranges) const {
  const Process process = loaded(workload);
  Outputs all;
  for (const SampleRange range : ranges) {
    play(
        *process.worker, range,
        [&](std::vector<NamedTensor> own) { all.push_back(std::move(own)); }, [](std::size_t) {});
  }
  return all;
}

void Replay::read_taps(const Workload& workload,
                       const std::function<void(const Tensor&, SampleRange)>& take) const {
  const Process process = loaded(workload);
  const double start = lab.seconds();
  std::size_t first = 0;
  const auto after = [&](std::size_t next) {
    for (const NamedTensor& taps : process.worker->take_taps()) take(taps.tensor, {first, next});
    first = next;
    lab.console.waiting("reading inner tensors", lab.seconds() - start);
  };
  play(*process.worker, {0, count}, [](const std::vector<NamedTensor>&) {}, after);
}

double error_between(const Replay::Outputs& from, const Replay::Outputs& to) {
  OutputDistance distance;
  for (std::size_t i = 0; i < from.size(); ++i) distance.add(from[i], to.at(i));
  return distance.error();
}

Words stage_paths(const Plan& plan) {
  Words paths;
  for (const StageModel& stage : plan.files.stages) paths.push_back(stage.model.file.path);
  return paths;
}

Subject replanned(const Subject& subject, const std::function<void(Plan&)>& change) {
  Subject changed = subject;
  changed.record = {.plan = subject.record.plan};
  changed.record.replan(change);
  return changed;
}

}  // namespace ort_runner
