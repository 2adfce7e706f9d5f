#include "experiment/layers/trial_runner.hpp"

#include "experiment/accuracy/sample_run.hpp"
#include "formats/elements.hpp"
#include "model/conversion/splice.hpp"

namespace ort_runner {
namespace {

void add_tap_sums(const Tensor& sums, std::vector<TapSums>& taps) {
  taps.resize(sums.count() / kSumsPerTap);
  for (std::size_t i = 0; i < taps.size(); ++i) {
    taps[i].signal += element_at(sums, i * kSumsPerTap);
    taps[i].noise += element_at(sums, (i * kSumsPerTap) + 1);
    const double largest = element_at(sums, (i * kSumsPerTap) + 2);
    if (std::isfinite(largest)) taps[i].largest = std::max(taps[i].largest, largest);
  }
}

}  // namespace

TrialRunner::TrialRunner(const Subject& subject, const std::vector<std::size_t>& samples,
                         Words outputs, const Lab& lab)
    : subject_(subject),
      samples_(samples.size()),
      outputs_(std::move(outputs)),
      lab_(lab),
      batches_(lab.scratch, "the samples for the trials") {
  const std::size_t size = subject.batcher.size();
  for (std::size_t first = 0; first < samples_; first += size)
    batches_.add(
        subject.batcher.batch(std::span(samples).subspan(first, std::min(size, samples_ - first))));
}

void TrialRunner::load(const std::string& path, bool is_tapped) {
  const Plan& plan = *subject_.record.plan;
  Workload workload = workload_of(plan);
  workload.models.back().model_path = path;
  if (is_tapped) workload.outputs.emplace_back(kTapOutput);
  if (!process_) {
    return process_.emplace(lab_, plan.schedule(), lab_.events())
        .load(plan.measured.runtime, workload, subject_.stand_ins());
  }
  process_->worker->unload();
  process_->worker->make_inputs(subject_.stand_ins());
  process_->worker->load(workload);
}

void TrialRunner::add_to_sketch(std::vector<NamedTensor> outputs, OutputSketch& sketch) const {
  std::vector<NamedTensor> wanted;
  for (const std::string& name : outputs_) {
    const auto found = std::ranges::find(outputs, name, &NamedTensor::name);
    wanted.push_back(found != outputs.end()
                         ? std::move(*found)
                         : NamedTensor{name, Tensor(ElementType::kFloat32, {0})});
  }
  sketch.add(wanted);
}

TrialRunner::Answers TrialRunner::run(const std::string& path, bool is_tapped) {
  Answers answers;
  try {
    load(path, is_tapped);
    SampleRun run(*process_->worker, subject_);
    const std::size_t size = subject_.batcher.size();
    batches_.rewind();
    for (std::size_t first = 0; first < samples_; first += size) {
      auto [ms, outputs] = run.run_alone(batches_.next());
      answers.ms.push_back(ms);
      if (is_tapped) {
        add_tap_sums(outputs.back().tensor, answers.taps);
        outputs.pop_back();
      }
      for (auto& own : run.by_sample(std::move(outputs), std::min(size, samples_ - first)))
        add_to_sketch(std::move(own), answers.sketch);
    }
  } catch (const Error&) {
    process_.reset();  // It may have died.
    throw;
  }
  return answers;
}

}  // namespace ort_runner
