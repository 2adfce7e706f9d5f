#include "experiment/layers/trial_runner.hpp"

#include "experiment/accuracy/sample_run.hpp"

namespace ort_runner {

TrialRunner::TrialRunner(const Subject& subject, const std::vector<std::size_t>& samples,
                         const Lab& lab)
    : subject_(subject),
      samples_(samples),
      lab_(lab),
      batches_(lab.scratch, "the samples for the trials") {
  const std::size_t size = subject.batcher.size();
  for (std::size_t first = 0; first < samples_.size(); first += size)
    batches_.add(subject.batcher.batch(
        std::span(samples).subspan(first, std::min(size, samples_.size() - first))));
}

void TrialRunner::load(const Trial& trial) {
  timed_paths_.clear();
  const Plan& plan = *subject_.record.plan;
  Workload workload = workload_of(plan);
  for (std::size_t stage = 0; stage < trial.paths.size(); ++stage)
    workload.models[stage].model_path = trial.paths[stage];
  workload.tapped = trial.tapped;
  if (trial.skips_free_run && !plan.wiring.free_run.transcribes)
    std::erase_if(workload.outputs, is_made_output);
  if (!process_) {
    return process_.emplace(lab_, plan.schedule(), lab_.events())
        .load(plan.measured.runtime, workload, subject_.stand_ins());
  }
  process_->worker->unload();
  process_->worker->make_inputs(subject_.stand_ins());
  process_->worker->load(workload);
}

std::vector<double> TrialRunner::time(const Words& paths, std::size_t batches) {
  std::vector<DataSet> sets;
  for (batches_.rewind(); sets.size() < batches && batches_.place() < batches_.size();)
    sets.push_back(batches_.next());
  std::vector<double> times;
  try {
    const double timeout_s = subject_.record.plan->schedule().iteration_timeout_s;
    if (!process_ || paths != timed_paths_) load({paths});
    timed_paths_ = paths;
    const Evaluated evaluated = process_.value().worker->evaluate(sets, timeout_s);
    for (const auto& inference : evaluated.inferences) times.push_back(inference.ms);
  } catch (const Error&) {
    process_.reset();
    throw;
  }
  return times;
}

std::vector<double> TrialRunner::run(const Trial& trial) {
  std::vector<double> times;
  try {
    const bool is_loaded = process_ && trial.paths == timed_paths_;
    if (!is_loaded) load(trial);
    SampleRun run(*process_->worker, subject_);
    if (is_loaded) run.restart();
    const std::size_t size = subject_.batcher.size();
    batches_.rewind();
    for (std::size_t first = 0; first < samples_.size(); first += size) {
      if (first > 0 && subject_.batcher.start_of_recording(samples_[first]) == samples_[first])
        run.restart();
      auto [ms, outputs] = run.run_alone(batches_.next());
      times.push_back(ms);
      if (trial.take_taps) {
        for (const NamedTensor& taps : process_->worker->take_taps()) trial.take_taps(taps.tensor);
      }
      if (!trial.take) continue;
      for (auto& own : run.by_sample(std::move(outputs), std::min(size, samples_.size() - first)))
        trial.take(std::move(own));
      if (trial.goes_on && !trial.goes_on()) break;
    }
  } catch (const Error&) {
    process_.reset();  // It may have died.
    throw;
  }
  return times;
}

}  // namespace ort_runner
