#include "experiment/optimize/search_data.hpp"

#include "experiment/optimize/finals.hpp"
#include "experiment/processor/replay.hpp"

namespace ort_runner {
namespace {

constexpr double kDefaultBudget = 0.01;
constexpr std::size_t kPilotSamples = 4;
constexpr std::size_t kFewestSamples = 6;

// The first look takes about this long, and each later one has this many times the samples.
constexpr double kFirstLookSeconds = 0.8;
constexpr std::size_t kMostAtFirstLook = 48;
constexpr std::size_t kLookFactor = 3;

// The search keeps its samples and the original's outputs on disk.
constexpr std::uint64_t kMostSearchBytes = std::uint64_t{2} << 30;

}  // namespace

SearchData::SearchData(Study study, const AccuracySettings& settings, const Lab& lab)
    : study_(std::move(study)), settings_(settings), lab_(lab) {
  // A language model is judged by each next token, so the text that it makes would only take time.
  study_.subjects.front() = replanned(subject(), [](Plan& plan) {
    if (!plan.wiring.free_run.transcribes)
      std::erase_if(plan.outputs, [](const ValueInfo& one) { return is_made_output(one.name); });
  });
  const Plan& plan = *subject().record.plan;
  const bool calibrates =
      !plan.traits().is_wired || plan.files.stages.front().role == StageRole::kEncoder;
  parts_ = split_samples(*study_.samples, calibrates, plan.measured.inputs.seed);

  Study few = study_on(study_, parts_.search, std::array{kPilotSamples * subject().batcher.size()});
  const Console::Subtask without_progress(lab.console);
  const Evaluation pilot = evaluate(few, settings, lab);
  if (pilot.interrupt) throw Stopped{*pilot.interrupt};
  if (const auto& failure = few.subjects.front().record.failure) throw Error(failure->error);
  split_hash_ = fmt::format("{}-{}", pilot.data.samples_hash.value_or(""), count());
  known_ = *pilot.reference;
  study_.samples->labels_from = few.samples->labels_from;
  const AccuracyCase& original = pilot.cases.front();
  has_labels_ = few.samples->labels_from && !original.language;
  for (const OutputAccuracy& figures : original.outputs)
    sample_bytes_ +=
        sizeof(float) * element_count(figures.output.shape.value_or(Shape())).value_or(0);
  for (const SampleInput& input : study_.samples->inputs)
    sample_bytes_ += byte_size(input.first.recipe.type, input.most).value_or(0);
  // Reading, sending and judging a sample take time too.
  constexpr double kSecondsPerByte = 6e-9;
  constexpr double kSecondsPerSample = 2e-4;
  sample_s_ =
      (original.run.latency.mean_ms.value_or(0) / 1000 / static_cast<double>(original.batch_size)) +
      (kSecondsPerByte * static_cast<double>(sample_bytes_)) + kSecondsPerSample;
}

AccuracyGates SearchData::budget() const {
  const auto& [max_drop, min_agreement, min_sqnr] = settings_.limits;
  if (settings_.limits.has_gates()) return {max_drop, min_agreement, min_sqnr};
  if (has_labels_) return {.max_drop = kDefaultBudget};
  if (!known_.heads.empty()) return {.min_agreement = 1 - kDefaultBudget};
  return {.min_sqnr_db = -20 * std::log10(kDefaultBudget)};
}

std::size_t SearchData::fitting(double seconds, std::size_t fewest, std::size_t most) const {
  const double count = std::max(seconds / sample_s_, static_cast<double>(fewest));
  return static_cast<std::size_t>(std::min(count, static_cast<double>(most)));
}

std::vector<std::size_t> SearchData::first_for_calibration(std::size_t count) const {
  std::vector<std::size_t> samples = parts_.calibration;
  samples.resize(std::min(count, samples.size()));
  return samples;
}

std::vector<std::size_t> SearchData::for_calibration(double seconds) const {
  return first_for_calibration(fitting(seconds, 2 * kFewestSamples, set_aside()));
}

std::unique_ptr<Tryouts> SearchData::for_search(double seconds) const {
  const auto with_room = static_cast<std::size_t>(kMostSearchBytes / (sample_bytes_ + 1));
  const std::size_t all =
      fitting(seconds, kFewestSamples,
              std::min(count_in(parts_.search), std::max(with_room, kFewestSamples)));
  std::vector<std::size_t> looks;
  const std::size_t first = fitting(kFirstLookSeconds, kFewestSamples, kMostAtFirstLook);
  for (std::size_t look = first; look + (look / 2) < all; look *= kLookFactor)
    looks.push_back(look);
  looks.push_back(all);
  return std::make_unique<Tryouts>(study_on(study_, parts_.search, looks), known_, looks, lab_);
}

Study SearchData::for_check(double seconds) const {
  return study_on(study_, parts_.check,
                  std::array{fitting(seconds, kFewestSamples, count_in(parts_.check))});
}

double SearchData::check_seconds() const {
  return sample_s_ * static_cast<double>(count_in(parts_.check));
}

}  // namespace ort_runner
