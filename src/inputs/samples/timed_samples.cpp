#include "inputs/samples/timed_samples.hpp"

#include <algorithm>

#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/batcher.hpp"

namespace ort_runner {
namespace {

// Ten minutes of speech in the usual chunks. Each data set has its lines in the report.
constexpr std::size_t kMostTimedChunks = 20'000;

std::size_t samples_that_fit(const SampleSet& samples) {
  std::uint64_t bytes = 0;
  for (const SampleInput& input : samples.inputs)
    bytes += byte_size(input.first.recipe.type, input.most).value_or(0);
  return static_cast<std::size_t>(
      std::max<std::uint64_t>(kMostTimedBytes / std::max<std::uint64_t>(bytes, 1), 1));
}

// The place of one of `taken` among `all`.
std::size_t spread_place(std::size_t number, std::size_t taken, std::size_t all) {
  return static_cast<std::size_t>(std::uint64_t{number} * all / taken);
}

// The data sets are in `whole_files`, and `plan` has what is known of them.
InputPlan with_data_sets(const InputPlan& notes, std::size_t used, SampleSet& samples,
                         const InputSettings& settings, std::vector<Warning>& warnings) {
  InputPlan plan = plan_of_samples(samples, settings, warnings);
  copy_data_notes(notes, plan);
  plan.data = samples.data;
  plan.data.value().used = used;
  add_plan_warnings(samples.warnings, warnings);
  return plan;
}

std::string name_of_sample(const SampleSet& samples, std::size_t index) {
  const auto source = samples.source_of(index);
  if (source && samples.data.value().preparation) return *source;
  return fmt::format("{}sample {}", source ? *source + ", " : "", index);
}

}  // namespace

InputPlan plan_timed_samples(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                             std::vector<Warning>& warnings) {
  const auto samples =
      open_samples({.paths = settings.archives, .inputs = inputs, .settings = settings});
  const Batcher batcher(*samples, inputs, settings, "the model");
  const std::size_t size = batcher.size();
  // The helper has chosen already.
  const std::size_t most =
      samples->data.value().preparation
          ? samples->count
          : std::min(settings.most_samples.value_or(samples->count), samples_that_fit(*samples));
  const std::size_t batches = std::max<std::size_t>(std::min(most, samples->count) / size, 1);
  const std::size_t used = std::min(batches * size, samples->count);
  InputPlan notes;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    std::vector<std::size_t> indices;
    double media_ms = 0;
    for (std::size_t number = batch * size; number < (batch + 1) * size; ++number) {
      indices.push_back(spread_place(number % used, used, samples->count));
      media_ms += samples->notes_of(indices.back()).media_ms.value_or(0);
    }
    samples->whole_files.push_back(batcher.planned_batch(indices));
    notes.set_samples.push_back(indices.front());
    notes.set_names.push_back(name_of_sample(*samples, indices.front()) +
                              (size > 1 ? fmt::format(" and {} more", size - 1) : ""));
    if (media_ms > 0) notes.set_ms.push_back(media_ms);
  }
  if (notes.set_ms.size() < batches) notes.set_ms.clear();
  return with_data_sets(notes, used, *samples, settings, warnings);
}

InputPlan plan_timed_recordings(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                                std::vector<Warning>& warnings) {
  const auto samples = open_samples({.paths = settings.archives,
                                     .inputs = inputs,
                                     .settings = settings,
                                     .cut = FileCut::kChunks});
  const std::vector<std::size_t>& starts = samples->recordings;
  const std::size_t used = std::min(settings.most_samples.value_or(starts.size()), starts.size());
  const std::size_t room = std::min(kMostTimedChunks, samples_that_fit(*samples));
  InputPlan notes;
  std::vector<std::size_t> later_starts;
  std::size_t left_out = 0;
  for (std::size_t number = 0; number < used; ++number) {
    const std::size_t recording = spread_place(number, used, starts.size());
    const std::size_t first = starts[recording];
    const std::size_t length =
        (recording + 1 < starts.size() ? starts[recording + 1] : samples->count) - first;
    const std::size_t done = notes.set_samples.size();
    const std::size_t share = (room - std::min(done, room)) / (used - number);
    const std::size_t taken = std::clamp<std::size_t>(share, 1, length);
    left_out += length - taken;
    if (number > 0) later_starts.push_back(done);
    const std::string name = samples->source_of(first).value_or(settings.data.front());
    for (std::size_t chunk = 0; chunk < taken; ++chunk) {
      samples->whole_files.push_back(samples->recipes_of(first + chunk));
      notes.set_samples.push_back(first + chunk);
      notes.set_names.push_back(chunk > 0 ? fmt::format("{}, chunk {}", name, chunk) : name);
      if (const auto ms = samples->notes_of(first + chunk).media_ms) notes.set_ms.push_back(*ms);
    }
  }
  if (left_out > 0) {
    samples->warnings.push_back(
        {"prepared_data",
         fmt::format("A timed run holds {} at most, so the last {} of its recordings are left out.",
                     count_text(room, "chunk"), count_text(left_out, "chunk"))});
  }
  InputPlan plan = with_data_sets(notes, used, *samples, settings, warnings);
  plan.recording_starts = std::move(later_starts);
  return plan;
}

void copy_data_notes(const InputPlan& from, InputPlan& plan) {
  plan.data = from.data;
  plan.set_names = from.set_names;
  plan.set_ms = from.set_ms;
  plan.set_samples = from.set_samples;
}

}  // namespace ort_runner
