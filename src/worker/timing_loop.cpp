#include "worker/timing_loop.hpp"

#include <future>
#include <thread>

#include "core/clock.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/cpus.hpp"

namespace ort_runner {
namespace {

Clock::duration duration_of(std::optional<double> seconds) {
  if (!seconds) return Clock::duration::max();
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*seconds));
}

Clock::duration timeout_of(const Batch& batch) {
  return duration_of(batch.timeout_s > 0 ? std::optional(batch.timeout_s) : std::nullopt);
}

// A range of a batch's slots. Whichever caller is free takes the next one.
class Stretch {
 public:
  Stretch(const Batch& batch, std::int64_t first, std::int64_t end, std::span<const Values> sets,
          SampleBuffer& samples)
      : batch_(batch),
        sets_(sets),
        samples_(samples),
        is_measured_(first >= batch.warmup),
        first_(first),
        end_(end),
        next_(first) {}

  Usage run(Callers callers) {
    std::vector<std::future<void>> others;
    others.reserve(callers.size() - 1);
    try {
      for (const auto& caller : callers.subspan(1)) {
        others.push_back(std::async(std::launch::async, [&] { join_in(*caller); }));
      }
    } catch (const std::system_error& error) {
      next_ = end_;
      has_begun_ = true;
      throw run_failed("cannot start {} threads: {}. Lower --concurrency.", callers.size(),
                       error.what());
    }
    // Otherwise the first caller could finish a short run before the last one has started.
    while (ready_ < others.size()) std::this_thread::yield();
    const auto read_usage = [&] { return batch_.reads_usage ? own_usage() : Usage(); };
    const Usage before = read_usage();
    begin_ = Clock::now();
    has_begun_ = true;
    call(*callers.front());
    for (auto& other : others) other.get();
    Usage used = read_usage();
    used.add(before, -1);
    return used;
  }

 private:
  void join_in(CallStep& step) {
    ++ready_;
    while (!has_begun_) std::this_thread::yield();
    call(step);
  }

  void call(CallStep& step) {
    const std::int64_t parts = step.part_count();
    const auto timeout = timeout_of(batch_);
    const auto duration = duration_of(is_measured_ ? batch_.duration_s : std::nullopt);
    const bool is_paced = is_measured_ && batch_.period_s > 0;
    try {
      for (std::int64_t slot = 0; (slot = next_++) < end_;) {
        const std::int64_t turn = (batch_.first_turn + slot) / batch_.turn_length;
        const SetList& order = batch_.order;
        const auto place =
            static_cast<std::size_t>(turn) % (order.empty() ? sets_.size() : order.size());
        const std::size_t set = order.empty() ? place : order[place];
        const Values& inputs = sets_[set];
        const auto first_part = static_cast<std::size_t>(slot * (parts + 1));
        step.prepare(inputs);
        step.put_parts_at(samples_, first_part);
        const auto due = is_paced ? wait_until_due(slot) : begin_;
        const auto start = Clock::now();
        step.run(inputs);
        const auto end = Clock::now();
        samples_.put(first_part + static_cast<std::size_t>(parts),
                     std::chrono::nanoseconds(end - start).count(),
                     is_paced ? std::chrono::nanoseconds(start - due).count() : 0, set,
                     step.audio_samples());
        // The parent looks only now and then, so it can miss an inference that overran and ended.
        if (parts == 0 && end - start > timeout) throw iteration_timeout_error(batch_.timeout_s);
        if (end - begin_ >= duration) next_ = end_;
      }
    } catch (...) {
      next_ = end_;
      throw;
    }
  }

  // The schedule does not slip: after an overrun, the calls that are due follow at once.
  Clock::time_point wait_until_due(std::int64_t slot) const {
    const auto due = begin_ + duration_of(batch_.first_due_s +
                                          (static_cast<double>(slot - first_) * batch_.period_s));
    pause_until(due);
    return due;
  }

  const Batch& batch_;
  std::span<const Values> sets_;
  SampleBuffer& samples_;
  bool is_measured_;
  std::int64_t first_;
  std::int64_t end_;
  std::atomic<std::int64_t> next_;
  std::atomic<std::size_t> ready_ = 0;
  std::atomic<bool> has_begun_ = false;
  Clock::time_point begin_;
};

}  // namespace

BatchCost run_batch(Callers callers, std::span<const Values> sets, const Batch& batch,
                    SampleBuffer& samples, const std::function<void()>& when_warm) {
  if (const auto cost = callers.front()->run_batch_remotely(batch, sets)) {
    for (std::size_t slot = samples.filled(); slot-- > 0;) {
      if (std::chrono::nanoseconds(samples.duration_ns(slot)) > timeout_of(batch)) {
        throw iteration_timeout_error(batch.timeout_s);
      }
    }
    return *cost;
  }
  const auto run = [&](std::int64_t first, std::int64_t end, Callers these) {
    return first < end ? Stretch(batch, first, end, sets, samples).run(these) : Usage();
  };
  // The very first inference belongs to the cold start, which has no company.
  const std::int64_t alone = std::min<std::int64_t>(batch.warmup, batch.first_turn == 0 ? 1 : 0);
  BatchCost cost;
  cost.warmup_cpu_seconds = run(0, alone, callers.first(1)).cpu_seconds;
  // The runtime lays out its memory in the second call.
  const std::int64_t warm =
      when_warm
          ? std::min(batch.warmup, std::max<std::int64_t>(batch.warmup - std::ssize(callers), 2))
          : batch.warmup;
  cost.warmup_cpu_seconds += run(alone, warm, callers).cpu_seconds;
  if (when_warm && warm > 0) when_warm();
  cost.warmup_cpu_seconds += run(warm, batch.warmup, callers).cpu_seconds;
  cost.measured = run(batch.warmup, batch.warmup + batch.iterations, callers);
  for (const auto& caller : callers) caller->collect();
  return cost;
}

Error iteration_timeout_error(double timeout_s) {
  return error_of_cause(
      Cause::kTimeout,
      "timeout: one inference took longer than {} s. Use smaller inputs, or raise "
      "--iteration-timeout (0 turns it off).",
      timeout_s);
}

}  // namespace ort_runner
