#include "experiment/accuracy/sample_run.hpp"

#include <numeric>
#include <utility>

#include "analysis/judge/pairing.hpp"

namespace ort_runner {
namespace {

// Several batches travel together, or the round trip would cost more than a small model does.
constexpr std::size_t kMostBatchesSent = 256;
constexpr std::size_t kMostBytesSent = 256 << 10;
constexpr double kMostMsSent = 100;

std::size_t bytes_in(std::span<const NamedTensor> tensors) {
  std::size_t bytes = 0;
  for (const NamedTensor& named : tensors) bytes += named.tensor.bytes().size();
  return bytes;
}

std::string samples_text(std::size_t first, std::size_t end) {
  return end - first == 1 ? fmt::format("sample {}", first)
                          : fmt::format("one of the samples {} to {}", first, end - 1);
}

}  // namespace

DataSet batch_from(const Subject& subject, std::size_t first, std::size_t end) {
  std::vector<std::size_t> indices(std::min(subject.batcher.size(), end - first));
  std::iota(indices.begin(), indices.end(), first);
  return subject.batcher.batch(indices);
}

Evaluated::Inference SampleRun::run_alone(const DataSet& batch) {
  Evaluated evaluated =
      worker_->evaluate({&batch, 1}, subject_->record.plan->schedule().iteration_timeout_s);
  worker_cpu_seconds = evaluated.worker_cpu_seconds;
  return std::move(evaluated.inferences.at(0));
}

std::vector<std::vector<NamedTensor>> SampleRun::by_sample(std::vector<NamedTensor> outputs,
                                                           std::size_t count) {
  std::erase_if(outputs, [&](const NamedTensor& output) {
    return std::ranges::count(subject_->inner_states, output.name) > 0;
  });
  return split_outputs(with_maps_as_tensors(std::move(outputs)), subject_->batcher.size(), count,
                       subject_->record.plan->outputs, unsplit_outputs);
}

void SampleRun::restart() {
  if (is_stream()) worker_->restart();
}

// A process may have to take up a recording in its middle.
void SampleRun::build_state_for(std::size_t sample) {
  restart();
  for (std::size_t chunk = subject_->batcher.start_of_recording(sample); chunk < sample; ++chunk)
    run_alone(batch_from(*subject_, chunk, sample));
}

std::vector<DataSet> SampleRun::next_batches(std::size_t first, std::size_t end, std::size_t most) {
  std::vector<DataSet> batches;
  for (std::size_t bytes = 0; first < end && batches.size() < most && bytes < kMostBytesSent;
       first += subject_->batcher.size()) {
    if (is_stream() && !batches.empty() && subject_->batcher.start_of_recording(first) == first)
      break;
    const std::size_t own = bytes_in(batches.emplace_back(batch_from(*subject_, first, end)));
    if (own > largest_bytes_) largest_first = first;
    largest_bytes_ = std::max(largest_bytes_, own);
    bytes += own;
  }
  return batches;
}

std::size_t SampleRun::run(std::size_t first, std::size_t end, const Take& take,
                           const std::function<bool(std::size_t)>& goes_on) {
  const std::size_t size = subject_->batcher.size();
  std::size_t most = 1;
  bool seeks_culprit = false;
  bool has_state = false;  // that `first` needs
  while (first < end) {
    if (!std::exchange(has_state, true) || subject_->batcher.start_of_recording(first) == first)
      build_state_for(first);
    const std::vector<DataSet> batches = next_batches(first, end, most);
    Evaluated evaluated;
    try {
      evaluated = worker_->evaluate(batches, subject_->record.plan->schedule().iteration_timeout_s);
    } catch (const Error& error) {
      if (error.cause() == Cause::kInputsRejected && batches.size() > 1) {
        seeks_culprit = true;
        most = 1;
        has_state = false;
        continue;
      }
      // The error's own advice is about generated inputs, so it is replaced.
      const std::string why = error.cause() == Cause::kInputsRejected
                                  ? error.brief() + "\nCheck that part of the data."
                                  : error.what();
      throw Error(
          error.cause(),
          fmt::format("on {}: {}",
                      samples_text(first, std::min(end, first + (batches.size() * size))), why));
    }
    if (on_batch) std::ranges::for_each(batches, on_batch);
    usage.add(evaluated.usage);
    worker_cpu_seconds = evaluated.worker_cpu_seconds;
    std::size_t fitting = std::min(4 * most, kMostBatchesSent);
    for (auto& [ms, outputs] : evaluated.inferences) {
      on_time(ms);
      fitting = std::min({fitting, kMostBytesSent / std::max<std::size_t>(bytes_in(outputs), 1),
                          static_cast<std::size_t>(kMostMsSent / std::max(ms, 1e-3))});
      for (auto& own : by_sample(std::move(outputs), std::min(size, end - first)))
        take(first++, std::move(own));
    }
    most = seeks_culprit ? 1 : std::max<std::size_t>(fitting, 1);
    if (goes_on && !goes_on(first)) break;
  }
  return first;
}

}  // namespace ort_runner
