#include "experiment/optimize/sample_parts.hpp"

#include <set>

#include "core/hash.hpp"
#include "inputs/data/data_source.hpp"

namespace ort_runner {
namespace {

// More samples hardly move a range or a mean, and the search and the check need them.
constexpr std::size_t kMostCalibrationSamples = 64;
constexpr std::size_t kCalibrationDivisor = 6;

class ChosenSamples final : public SampleSet {
 public:
  ChosenSamples(SampleSet& all, std::vector<std::size_t> chosen, std::vector<std::size_t> starts)
      : SampleSet(all), all_(all), chosen_(std::move(chosen)) {
    count = chosen_.size();
    recordings = std::move(starts);
  }

  DataSet sample(std::size_t index) override { return all_.sample(chosen_.at(index)); }
  Tensor label(std::size_t index) override { return all_.label(chosen_.at(index)); }
  SampleNotes notes_of(std::size_t index) const override {
    return all_.notes_of(chosen_.at(index));
  }

  std::optional<std::string> source_of(std::size_t index) const override {
    return all_.source_of(chosen_.at(index)).value_or(fmt::format("sample {}", chosen_.at(index)));
  }

 private:
  SampleSet& all_;
  std::vector<std::size_t> chosen_;
};

// A lone recording is cut in two, and its second half starts from a fresh state.
std::vector<SampleGroup> groups_of(const SampleSet& samples) {
  std::vector<std::size_t> starts = samples.recordings;
  if (starts.size() == 1) starts.push_back(samples.count / 2);
  std::vector<SampleGroup> groups;
  for (std::size_t sample = 0; sample < samples.count; ++sample) {
    if (starts.empty() || std::ranges::binary_search(starts, sample)) groups.emplace_back();
    groups.back().push_back(sample);
  }
  return groups;
}

// A sample that the search has seen would pass for new evidence in the check. Of a large set, only
// as many are kept as can be read in a few seconds, which is more than any search uses.
std::size_t drop_repeats(SampleSet& samples, std::vector<SampleGroup>& shuffled) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{8} << 30;
  constexpr std::uint64_t kLeastSampleBytes = 64 << 10;
  std::uint64_t bytes = kLeastSampleBytes;
  for (const SampleInput& input : samples.inputs)
    bytes += byte_size(input.first.recipe.type, input.most).value_or(0);
  shuffled.resize(
      static_cast<std::size_t>(std::min<std::uint64_t>(shuffled.size(), (kMostBytes / bytes) + 3)));
  std::set<std::size_t> left;
  for (const SampleGroup& group : shuffled) left.insert(group.front());
  std::set<Words> seen;
  std::erase_if(left, [&](std::size_t sample) {
    Words hashes;
    std::ranges::transform(samples.sample(sample), std::back_inserter(hashes), content_hash_of);
    return !seen.insert(std::move(hashes)).second;
  });
  return std::erase_if(shuffled,
                       [&](const SampleGroup& group) { return !left.contains(group.front()); });
}

}  // namespace

DataParts split_samples(SampleSet& samples, bool calibrates, std::uint64_t seed) {
  std::vector<SampleGroup> all = groups_of(samples);
  std::ranges::stable_sort(all, {}, [&](const SampleGroup& group) {
    return seed_for_name(seed, std::to_string(group.front()));
  });
  DataParts parts;
  if (samples.recordings.empty()) parts.repeats = drop_repeats(samples, all);
  const std::size_t set_aside =
      calibrates
          ? std::clamp<std::size_t>(all.size() / kCalibrationDivisor, 1, kMostCalibrationSamples)
          : 0;
  if (all.size() < set_aside + 2) {
    throw bad_input(
        "--data has {}, but calibrating, searching and checking each need their own. Give some "
        "hundreds, or no --data for changes that keep the outputs.",
        count_text(all.size(), "different sample"));
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < set_aside) {
      parts.calibration.push_back(all[i].front());
    } else {
      ((i - set_aside) % 2 == 0 ? parts.search : parts.check).push_back(std::move(all[i]));
    }
  }
  return parts;
}

std::size_t count_in(std::span<const SampleGroup> part) {
  std::size_t count = 0;
  for (const SampleGroup& group : part) count += group.size();
  return count;
}

Study study_on(const Study& whole, std::span<const SampleGroup> part,
               std::span<const std::size_t> looks) {
  const bool is_stream = !whole.samples->recordings.empty();
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> starts;
  for (const SampleGroup& group : part) {
    if (chosen.size() >= looks.back()) break;
    if (is_stream) starts.push_back(chosen.size());
    chosen.insert(chosen.end(), group.begin(), group.end());
  }
  chosen.resize(std::min(chosen.size(), looks.back()));
  for (std::size_t first = 0; const std::size_t look : is_stream ? looks.first(0) : looks) {
    const std::size_t end = std::min(look, chosen.size());
    std::ranges::sort(std::span(chosen).subspan(first, end - first));
    first = end;
  }
  Study study{std::make_unique<ChosenSamples>(*whole.samples, std::move(chosen), std::move(starts)),
              {whole.subjects.front()},
              whole.paths};
  study.subjects.front().batcher.take_from(*study.samples);
  return study;
}

}  // namespace ort_runner
