#include "experiment/optimize/sample_parts.hpp"

#include <gtest/gtest.h>

#include <set>

namespace ort_runner {
namespace {

struct CountedSamples final : SampleSet {
  explicit CountedSamples(std::size_t size, std::vector<std::size_t> starts = {}) {
    count = size;
    recordings = std::move(starts);
  }

  DataSet sample(std::size_t /*index*/) override { return {}; }
  Tensor label(std::size_t /*index*/) override { return {ElementType::kInt64, {}}; }
  std::optional<std::string> source_of(std::size_t /*index*/) const override { return {}; }
};

TEST(SampleParts, EachSampleIsInOnePartAlone) {
  const DataParts parts = split_samples(CountedSamples(1000), true, 42);
  std::multiset<std::size_t> all(parts.calibration.begin(), parts.calibration.end());
  for (const auto* part : {&parts.search, &parts.check}) {
    EXPECT_EQ(count_in(*part), 468U);
    for (const SampleGroup& group : *part) all.insert(group.begin(), group.end());
  }
  EXPECT_EQ(all.size(), 1000U);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 1000U);
}

TEST(SampleParts, TheStartOfAPartHasEveryClassOfSortedData) {
  const DataParts parts = split_samples(CountedSamples(1000), true, 42);
  std::set<std::size_t> classes;
  for (std::size_t i = 0; i < 48; ++i) classes.insert(parts.search[i].front() / 200);
  EXPECT_EQ(classes.size(), 5U);
}

TEST(SampleParts, RecordingsStayWholeAndALoneOneIsHalved) {
  const DataParts several = split_samples(CountedSamples(30, {0, 10, 20}), false, 1);
  EXPECT_EQ(count_in(several.search), 20U);
  EXPECT_EQ(several.check.size(), 1U);
  const DataParts lone = split_samples(CountedSamples(30, {0}), false, 1);
  EXPECT_EQ(lone.search.front().size(), 15U);
  EXPECT_EQ(lone.search.front().front() + lone.check.front().front(), 15U);
}

TEST(SampleParts, TwoSamplesAreTooFew) {
  EXPECT_THROW(split_samples(CountedSamples(2), true, 1), Error);
}

}  // namespace
}  // namespace ort_runner
