#pragma once

#include "core/readings.hpp"
#include "worker/sample_buffer.hpp"
#include "worker/workload.hpp"

namespace ort_runner {

using Sessions = std::span<const std::unique_ptr<Session>>;

// What one sample times, for one thread. As it stands it is a plain call of one model, and the
// other kinds override what they do differently. Its sessions and its workload must outlive it.
class CallStep {
 public:
  CallStep(Engine& engine, Session& session, const Workload& workload)
      : engine_(engine), session_(session), workload_(workload) {}
  virtual ~CallStep() = default;

  // Before the timer. It frees the last outputs too, so that no run pays for the one before it.
  virtual void prepare(const Values& inputs);

  // All that the timer surrounds.
  virtual void run(const Values& inputs) { session_.run(inputs, outputs_); }

  // After the timer, where the outputs are wanted.
  virtual void collect() { session_.collect(outputs_); }

  // All three, where no timer runs.
  void call(const Values& inputs);

  std::optional<BatchCost> run_batch_remotely(const Batch& batch, std::span<const Values> sets);

  // The next run writes the times of that many parts, from that slot on.
  virtual std::int64_t part_count() const { return 0; }
  virtual void put_parts_at(SampleBuffer& /*samples*/, std::size_t /*slot*/) {}

  // That the last run made, or 0 if the workload counts none.
  std::uint32_t audio_samples();

  // Of the last run.
  std::vector<NamedTensor> copy_outputs();
  virtual void release_outputs();

  // The next call starts from a fresh state. Returns how many calls the old one has been through.
  virtual std::int64_t restart() { return 0; }

  // In the calls so far, for a step whose calls cannot be made again to look at them.
  virtual std::vector<OutputFault> faults_seen() { return {}; }

  // What the timed samples gave on that data set. These run it again if they must.
  virtual std::vector<NamedTensor> timed_outputs(const Values& inputs);
  virtual std::vector<std::optional<Shape>> timed_shapes(const Values& inputs);

  // Outputs that do not depend on what was timed, so that another model's can be held against them.
  // A stream's are those of its next call, so it must be restarted first.
  virtual std::vector<NamedTensor> comparable_outputs(const Values& inputs);

  // Empty for a step that has no cache to check.
  virtual std::optional<GenerationCheck> check(const Values& /*inputs*/) { return std::nullopt; }

 protected:
  std::vector<std::optional<Shape>> last_shapes();

  Engine& engine_;
  Session& session_;  // the last of its models
  const Workload& workload_;
  Values outputs_{engine_, workload_.outputs};

 private:
  const Values* last_inputs_ = nullptr;  // that `outputs_` came from, if known
};

}  // namespace ort_runner
