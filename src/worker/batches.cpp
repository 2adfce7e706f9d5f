#include "worker/batches.hpp"

#include "worker/timing_loop.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kSamplesAtFirstLook = 30;
constexpr double kMostDurations = 10;

double milliseconds(std::int64_t ns) { return static_cast<double>(ns) / 1e6; }

std::vector<double>& times_of(Part part, SampleParts& parts) {
  if (part == Part::kToken) return parts.token_ms;
  return part == Part::kModelOnPrompt ? parts.prompt_ms : parts.steps_ms;
}

}  // namespace

BatchPlanner::BatchPlanner(const TimingRequest& request, SampleSink sink, std::int64_t parts)
    : request_(request),
      sink_(sink),
      capacity_(static_cast<std::int64_t>(SampleBuffer::kCapacity) / (parts + 1)),
      iterations_(std::min(in_whole_passes(request.schedule.most_calls()), kMaxIterations)),
      next_look_(request.is_enough ? kSamplesAtFirstLook : kMaxIterations) {}

std::optional<double> BatchPlanner::duration_s() const {
  const std::optional<double> asked = request_.schedule.duration_s;
  const Usage& used = cost_.measured;
  if (!asked || used.seconds < *asked || used.cpu_seconds >= request_.fewest_cpu_s) return asked;
  return std::min(used.seconds + (*asked / 2), kMostDurations * *asked);
}

std::int64_t BatchPlanner::in_whole_passes(std::int64_t count) const {
  const auto length = std::max<std::int64_t>(std::ssize(request_.pass), 1);
  return (count + length - 1) / length * length;
}

std::optional<Batch> BatchPlanner::next() {
  const Schedule& schedule = request_.schedule;
  const double seconds = cost_.measured.seconds;
  std::optional<double> limit_s = duration_s();
  const bool is_out_of_time = done_ > 0 && limit_s && seconds >= *limit_s;
  if (done_ >= next_look_ && !is_out_of_time && !is_precise_) {
    is_precise_ = request_.is_enough(seconds);
    next_look_ = done_ + (done_ / 2);
  }
  std::int64_t end = std::min(iterations_, next_look_);
  if (is_out_of_time || is_precise_) {
    end = std::min(iterations_, in_whole_passes(std::max(done_, request_.fewest)));
    limit_s = done_ < std::ssize(request_.pass) ? request_.first_pass_s : std::nullopt;
  }
  if (done_ >= end || (done_ > 0 && limit_s && seconds >= *limit_s)) return std::nullopt;
  Batch batch{.warmup = std::min(schedule.warmup - warmed_, capacity_),
              .timeout_s = schedule.iteration_timeout_s,
              .callers = schedule.callers,
              .first_turn = warmed_ + done_,
              .turn_length = request_.turn_length,
              .order = request_.pass};
  // A pass starts at its first set, wherever the warm-up ended.
  if (!request_.pass.empty() && batch.warmup > 0) return batch;
  batch.first_turn += in_whole_passes(warmed_) - warmed_;
  batch.iterations = std::min(end - done_, capacity_ - batch.warmup);
  if (limit_s) batch.duration_s = *limit_s - seconds;
  if (schedule.rate_hz) {
    batch.first_due_s = batch.period_s = 1 / *schedule.rate_hz;
    // A backlog carries over, and the gap between two batches is not the model's to answer for.
    if (done_ > 0)
      batch.first_due_s -= (sink_.samples.back().delay_ms + sink_.samples.back().ms) / 1000;
  }
  return batch;
}

void BatchPlanner::collect(SampleBuffer& samples, const BatchCost& cost) {
  SampleParts parts;
  for (std::size_t slot = 0, filled = samples.filled(); slot < filled; ++slot) {
    const std::int64_t ns = samples.duration_ns(slot);
    if (const Part part = samples.part(slot); part != Part::kWhole) {
      // A slot holds at least 1 ns, even for a model that was not called.
      times_of(part, parts).push_back(ns > 1 ? milliseconds(ns) : 0);
      continue;
    }
    const bool is_warmup = warmed_ < request_.schedule.warmup;
    ++(is_warmup ? warmed_ : done_);
    parts.set = samples.set(slot);
    (is_warmup ? sink_.warmup : sink_.samples)
        .push_back({milliseconds(ns), parts.set, milliseconds(samples.delay_ns(slot)),
                    samples.audio_samples(slot)});
    if (!parts.token_ms.empty() && !is_warmup && sink_.parts != nullptr)
      sink_.parts->push_back(parts);
    parts = {};
  }
  samples.clear();
  cost_.measured.add(cost.measured);
  cost_.warmup_cpu_seconds += cost.warmup_cpu_seconds;
}

void BatchWatch::look() {
  const std::size_t filled = samples_.filled(seen_);
  if (filled != seen_) last_change_ = Clock::now();
  for (; seen_ < filled; ++seen_) {
    if (samples_.part(seen_) != Part::kWhole || ++samples_seen_ > batch_.warmup) continue;
    warmup_s_ += static_cast<double>(samples_.duration_ns(seen_)) / 1e9 /
                 static_cast<double>(batch_.callers);
  }
  if (batch_.timeout_s > 0 && seconds_since(last_change_) > batch_.timeout_s + batch_.period_s) {
    throw iteration_timeout_error(batch_.timeout_s);
  }
}

}  // namespace ort_runner
