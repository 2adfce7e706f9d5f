#include "worker/timing_loop.hpp"

#include "core/clock.hpp"
#include "system/cpus.hpp"

namespace ort_runner {
namespace {

Clock::duration limit_of(std::optional<double> seconds) {
  if (!seconds) return Clock::duration::max();
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*seconds));
}

}  // namespace

BatchCost run_batch(Session& session, const Batch& batch, SampleBuffer& samples,
                    const std::function<void()>& before_each) {
  const auto timeout =
      limit_of(batch.timeout_s > 0 ? std::optional(batch.timeout_s) : std::nullopt);
  if (const auto cost = session.run_batch_remotely(batch)) {
    const auto taken = samples.nanoseconds();
    if (!taken.empty() && std::chrono::nanoseconds(taken.back()) > timeout) {
      throw iteration_timeout_error(batch.timeout_s);
    }
    return *cost;
  }
  const auto duration = limit_of(batch.duration_s);
  const auto time_one = [&] {
    session.release_outputs();
    if (before_each) before_each();
    const auto start = Clock::now();
    session.run();
    const auto end = Clock::now();
    samples.push(std::chrono::nanoseconds(end - start).count());
    // The parent looks only now and then, so it can miss an inference that overran and ended.
    if (end - start > timeout) throw iteration_timeout_error(batch.timeout_s);
    return end;
  };

  for (std::int64_t i = 0; i < batch.warmup; ++i) time_one();
  const double cpu_begin = own_cpu_seconds();
  const auto begin = Clock::now();
  for (std::int64_t i = 0; i < batch.iterations; ++i) {
    if (time_one() - begin >= duration) break;
  }
  return {seconds_since(begin), own_cpu_seconds() - cpu_begin};
}

Error iteration_timeout_error(double timeout_s) {
  return run_failed(
      "timeout: one inference took longer than {} s. Use smaller inputs, or raise "
      "--iteration-timeout (0 turns it off).",
      timeout_s);
}

}  // namespace ort_runner
