#include "experiment/optimize/tryouts.hpp"

#include <numeric>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/layers/cure_results.hpp"
#include "analysis/layers/output_distance.hpp"
#include "analysis/statistics/quantiles.hpp"
#include "experiment/optimize/workshop.hpp"
#include "experiment/outputs/reference_outputs.hpp"
#include "experiment/processor/replay.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/device.hpp"

namespace ort_runner {
namespace {

constexpr double kBurstMs = 60;
constexpr double kMostInABurst = 32;
constexpr std::size_t kFewestTurns = 3;
constexpr std::size_t kMostTurns = 9;
constexpr double kTimingSeconds = 0.8;

// After a burst, the runtime's threads go on spinning for less than this.
constexpr double kSpinningSeconds = 0.04;

std::vector<std::size_t> numbers_below(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

const Tensor* tensor_named(const std::vector<NamedTensor>& tensors, std::string_view name) {
  const auto found = std::ranges::find(tensors, name, &NamedTensor::name);
  return found == tensors.end() ? nullptr : &found->tensor;
}

void set_figures(const AccuracyCase& figures, double error, const AccuracyData& data,
                 FileCandidate& candidate) {
  candidate.samples = figures.samples;
  candidate.answers = figures.answers;
  candidate.score = figures.score;
  candidate.distance = std::min(std::sqrt(error), 1.0);
  candidate.reason = why_broken(figures, data);
  const OutputAccuracy* noisiest = noisiest_output(figures);
  candidate.sqnr_db.reset();
  if (noisiest == nullptr || noisiest->is_identical == true) return;
  // Where rows vary, only the task can say how far they are.
  candidate.sqnr_db =
      noisiest->least_sqnr_db().value_or(-20 * std::log10(std::max(*candidate.distance, 1e-9)));
}

}  // namespace

std::optional<std::string> why_broken(const AccuracyCase& one, const AccuracyData& data) {
  const OutputAccuracy* noisiest = noisiest_output(one);
  if (noisiest != nullptr && noisiest->problem)
    return fmt::format("has an output, '{}', that {}", noisiest->output.name, *noisiest->problem);
  if (!one.answers.lost_classes.empty())
    return fmt::format("loses the class '{}'", one.answers.lost_classes.front().name);
  const OutputAccuracy* ruined = one.answers.task ? ruined_output(one, data) : nullptr;
  if (ruined != nullptr) return fmt::format("has only {}", sqnr_text(*ruined));
  return std::nullopt;
}

Tryouts::Tryouts(Study study, Reference known, std::vector<std::size_t> looks, const Lab& lab)
    : study_(std::move(study)),
      known_(std::move(known)),
      looks_(std::move(looks)),
      lab_(lab),
      runner_(subject(), numbers_below(study_.samples->count), lab),
      rival_(subject(), numbers_below(looks_.front()), lab),
      outputs_(lab.scratch, "the original's outputs"),
      labels_and_masks_(lab.scratch, "the labels") {
  SampleSet& samples = *study_.samples;
  Judge judge(known_);
  std::size_t index = 0;
  const double start = lab.seconds();
  const auto take = [&](const std::vector<NamedTensor>& outputs) {
    std::vector<NamedTensor> notes;
    if (samples.labels_from) notes.push_back({"label", samples.label(index)});
    if (auto mask = mask_for(known_, [&] { return samples.sample(index); }))
      notes.push_back({"mask", std::move(*mask)});
    known_.add(outputs);
    judge.add(
        {index++, outputs, outputs, tensor_named(notes, "label"), tensor_named(notes, "mask")});
    outputs_.add(outputs);
    labels_and_masks_.add(notes);
    lab.console.waiting("running the original", lab.seconds() - start);
  };
  const double ms = median(runner_.run({stage_paths(*subject().record.plan), take}));
  burst_ = static_cast<std::size_t>(std::clamp(kBurstMs / std::max(ms, 1e-3), 1.0, kMostInABurst));
  if (samples.labels_from) doubt_about_labels = judge.doubt_about_labels();
}

void Tryouts::check_time() const {
  if (lab_.seconds() > deadline_s) throw OutOfTime();
}

double Tryouts::time_ratio(const Words& paths, const Words& others) {
  check_time();
  std::uint64_t bytes = 0;
  for (const ModelFile& file : subject().record.plan->files.all_files()) bytes += file.size_bytes;
  // Loading takes up to three times a model's size.
  const bool has_room_for_both = available_memory() > 3 * bytes;
  const auto burst = [&](TrialRunner& runner, const Words& files, TrialRunner& other) {
    if (!has_room_for_both) other.rest();
    wait_for_input({}, kSpinningSeconds);
    return runner.time(files, burst_);
  };
  std::vector<double> ratios;
  // The first turn loads the files and warms them up.
  for (double start = 0; ratios.size() < kFewestTurns ||
                         (ratios.size() < kMostTurns && lab_.seconds() - start < kTimingSeconds);) {
    const std::vector<double> theirs = burst(rival_, others, runner_);
    ratios.push_back(paired_time_ratio(burst(runner_, paths, rival_), theirs).value_or(1));
    if (ratios.size() == 1) start = lab_.seconds();
  }
  return median(ratios);
}

void Tryouts::run(const Words& paths, FileCandidate& candidate,
                  const std::function<bool()>& goes_on) {
  if (!candidate.ratio) candidate.ratio = time_ratio(paths, stage_paths(*subject().record.plan));
  const double start = lab_.seconds();
  const AccuracyData data{.scored_because = known_.facts.output ? "--scored-output" : ""};
  Judge judge(known_);
  OutputDistance distance(&known_);
  std::size_t done = 0;
  auto look = looks_.begin();
  outputs_.rewind();
  labels_and_masks_.rewind();
  const auto take = [&](const std::vector<NamedTensor>& own) {
    const std::vector<NamedTensor> wanted = outputs_.next();
    const std::vector<NamedTensor> notes = labels_and_masks_.next();
    judge.add({done++, wanted, own, tensor_named(notes, "label"), tensor_named(notes, "mask")});
    distance.add(wanted, own, tensor_named(notes, "mask"));
  };
  const auto after_batch = [&] {
    check_time();
    lab_.console.waiting(fmt::format("trying number {}", candidate.number), lab_.seconds() - start);
    if (done < *look) return true;
    look = std::ranges::upper_bound(looks_, done);
    set_figures(judge.figures(), distance.error(), data, candidate);
    return look != looks_.end() && goes_on();
  };
  runner_.run({.paths = paths, .take = take, .goes_on = after_batch});
}

Evaluation Tryouts::judging() const {
  return {.reference = &known_, .mask_of = [this](std::size_t sample) {
            return mask_for(known_, [&] { return study_.samples->sample(sample); });
          }};
}

}  // namespace ort_runner
