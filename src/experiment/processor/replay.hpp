#pragma once

#include "experiment/accuracy/subject.hpp"
#include "experiment/process.hpp"

namespace ort_runner {

struct SampleRange {
  std::size_t first = 0;
  std::size_t end = 0;

  auto operator<=>(const SampleRange&) const = default;
};

// Runs a case's data once more, untimed and in a fresh process, on other files or settings.
class Replay {
 public:
  using Outputs = std::vector<std::vector<NamedTensor>>;  // by sample

  Replay(const Subject& subject, std::size_t samples, const Lab& in)
      : plan(*subject.record.plan), lab(in), count(samples), subject_(&subject) {}

  // On the plan's data sets.
  Replay(const Plan& timed, const Lab& in)
      : plan(timed), lab(in), count(timed.inputs.set_count()) {}

  Outputs outputs(const Workload& workload, std::span<const SampleRange> ranges) const;

  // On all samples. `take` gets the taps of each call, with the few samples that it was among.
  void read_taps(const Workload& workload,
                 const std::function<void(const Tensor& taps, SampleRange)>& take) const;

  const Plan& plan;
  const Lab& lab;
  const std::size_t count;

 private:
  using Take = std::function<void(std::vector<NamedTensor>)>;

  Process loaded(const Workload& workload) const;
  void play(Worker& worker, SampleRange range, const Take& take,
            const std::function<void(std::size_t next)>& after) const;

  const Subject* subject_ = nullptr;
};

// As OutputDistance gives it without a task.
double error_between(const Replay::Outputs& from, const Replay::Outputs& to);

Words stage_paths(const Plan& plan);

// A subject that has not run yet.
Subject replanned(const Subject& subject, const std::function<void(Plan&)>& change);

}  // namespace ort_runner
