#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/clock.hpp"
#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

// The parent's side of timing: a schedule is cut into batches, which it follows from outside.
namespace ort_runner {

// Appended to, even with what was timed before an exception.
struct SampleSink {
  Samples& warmup;
  Samples& samples;
  std::vector<SampleParts>* parts = nullptr;  // of `samples`
};

struct TimingRequest {
  Schedule schedule;
  std::int64_t turn_length = 1;
  std::int64_t fewest = 1;  // samples that are taken even after the duration is over
  // The duration is stretched, up to a point, until the worker has had this much CPU time.
  double fewest_cpu_s = 0;
  // Data sets that are timed in whole passes, in this order. The count is rounded up, and a pass is
  // finished after the duration; only the first is left unfinished, after `first_pass_s`.
  SetList pass;
  std::optional<double> first_pass_s;
  // Asked between batches, which then start short and grow. True ends the run.
  std::function<bool(double seconds)> is_enough;
};

class BatchPlanner {
 public:
  // Each sample takes a slot for each of its `parts` too.
  BatchPlanner(const TimingRequest& request, SampleSink sink, std::int64_t parts = 0);

  // Empty when the schedule is done.
  std::optional<Batch> next();

  // Moves a batch's samples to the sink.
  void collect(SampleBuffer& samples, const BatchCost& cost);

  std::int64_t done() const { return done_; }
  const BatchCost& cost() const { return cost_; }

 private:
  std::optional<double> duration_s() const;
  std::int64_t in_whole_passes(std::int64_t count) const;

  const TimingRequest& request_;
  SampleSink sink_;
  std::int64_t capacity_;  // samples in a batch
  std::int64_t iterations_;
  std::int64_t warmed_ = 0;
  std::int64_t done_ = 0;
  std::int64_t next_look_;
  bool is_precise_ = false;
  BatchCost cost_;
};

// Follows one batch by the samples that it leaves in the shared buffer.
class BatchWatch {
 public:
  BatchWatch(const Batch& batch, const SampleBuffer& samples) : batch_(batch), samples_(samples) {}

  // Throws when an inference has gone on for too long, which works even if the worker is stuck.
  void look();

  // Negative during the warm-up.
  std::int64_t done() const { return samples_seen_ - batch_.warmup; }
  double seconds() const { return seconds_since(start_) - (done() < 0 ? 0 : warmup_s_); }

 private:
  const Batch& batch_;
  const SampleBuffer& samples_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_change_ = start_;
  std::size_t seen_ = 0;  // slots
  std::int64_t samples_seen_ = 0;
  double warmup_s_ = 0;
};

}  // namespace ort_runner
