#include "experiment/optimize/sample_parts.hpp"

#include <gtest/gtest.h>

#include <set>

#include "formats/elements.hpp"

namespace ort_runner {
namespace {

struct CountedSamples final : SampleSet {
  explicit CountedSamples(std::size_t size, std::vector<std::size_t> starts = {}) {
    count = size;
    recordings = std::move(starts);
  }

  DataSet sample(std::size_t index) override {
    DataSet set;
    set.push_back({"x", Tensor(ElementType::kInt64, {1})});
    set_bits(set.front().tensor, 0, index % different);
    return set;
  }

  Tensor label(std::size_t /*index*/) override { return {ElementType::kInt64, {}}; }
  std::optional<std::string> source_of(std::size_t /*index*/) const override { return {}; }

  std::size_t different = 1'000'000;
};

DataParts split_of(CountedSamples samples, bool calibrates, std::uint64_t seed) {
  return split_samples(samples, calibrates, seed);
}

TEST(SampleParts, EachSampleIsInOnePartAlone) {
  const DataParts parts = split_of(CountedSamples(1000), true, 42);
  std::multiset<std::size_t> all(parts.calibration.begin(), parts.calibration.end());
  for (const auto* part : {&parts.search, &parts.check}) {
    EXPECT_EQ(count_in(*part), 468U);
    for (const SampleGroup& group : *part) all.insert(group.begin(), group.end());
  }
  EXPECT_EQ(all.size(), 1000U);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 1000U);
}

TEST(SampleParts, TheStartOfAPartHasEveryClassOfSortedData) {
  const DataParts parts = split_of(CountedSamples(1000), true, 42);
  std::set<std::size_t> classes;
  for (std::size_t i = 0; i < 48; ++i) classes.insert(parts.search[i].front() / 200);
  EXPECT_EQ(classes.size(), 5U);
}

TEST(SampleParts, RecordingsStayWholeAndALoneOneIsHalved) {
  const DataParts several = split_of(CountedSamples(30, {0, 10, 20}), false, 1);
  EXPECT_EQ(count_in(several.search), 20U);
  EXPECT_EQ(several.check.size(), 1U);
  const DataParts lone = split_of(CountedSamples(30, {0}), false, 1);
  EXPECT_EQ(lone.search.front().size(), 15U);
  EXPECT_EQ(lone.search.front().front() + lone.check.front().front(), 15U);
}

TEST(SampleParts, ASampleThatComesAgainCountsOnce) {
  CountedSamples samples(1500);
  samples.different = 15;
  const DataParts parts = split_samples(samples, true, 42);
  EXPECT_EQ(parts.calibration.size() + parts.search.size() + parts.check.size(), 15U);
  EXPECT_EQ(parts.repeats, 1485U);
}

TEST(SampleParts, TwoSamplesAreTooFew) {
  EXPECT_THROW(split_of(CountedSamples(2), true, 1), Error);
}

}  // namespace
}  // namespace ort_runner
