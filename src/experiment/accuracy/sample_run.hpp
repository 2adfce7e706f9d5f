#pragma once

#include "experiment/accuracy/subject.hpp"

namespace ort_runner {

// Runs samples through a worker that has the subject's model loaded.
class SampleRun {
 public:
  // Gets a sample's outputs, with a classifier's maps as one tensor.
  using Take = std::function<void(std::size_t sample, std::vector<NamedTensor> outputs)>;

  SampleRun(Worker& worker, const Subject& subject) : worker_(&worker), subject_(&subject) {}

  // Takes the samples from `first` up to `end`, in order. It ends sooner once `goes_on` is false,
  // which is asked a few times a second. Returns the first sample that it did not take.
  std::size_t run(std::size_t first, std::size_t end, const Take& take,
                  const std::function<bool(std::size_t next)>& goes_on = {});

  // One inference on its own, which does not count among the times. In a stream it gets the state
  // that the one before it left.
  Evaluated::Inference run_alone(const DataSet& batch);

  // Gives a stream a fresh state.
  void restart();

  // The outputs of a batch that starts with the sample, for each of `count` samples.
  std::vector<std::vector<NamedTensor>> by_sample(std::vector<NamedTensor> outputs,
                                                  std::size_t count = 1);

  std::function<void(double ms)> on_time = [](double) {};
  std::function<void(const DataSet&)> on_batch;
  Usage usage;                    // of the inferences that had samples
  double worker_cpu_seconds = 0;  // as of the last one
  std::size_t largest_first = 0;  // the first sample of the largest batch
  std::set<std::string> unsplit_outputs;

 private:
  std::vector<DataSet> next_batches(std::size_t first, std::size_t end, std::size_t most);
  bool is_stream() const { return subject_->record.plan->traits().carries_state; }
  void build_state_for(std::size_t sample);

  Worker* worker_;
  const Subject* subject_;
  std::size_t largest_bytes_ = 0;
};

// The batch that starts with `first`, filled up where fewer are left before `end`.
DataSet batch_from(const Subject& subject, std::size_t first, std::size_t end);

}  // namespace ort_runner
