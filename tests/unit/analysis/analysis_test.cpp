#include <numeric>

#include "analysis/run/memory.hpp"
#include "analysis/statistics/quantiles.hpp"
#include "analysis/warnings/warnings.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

TEST(Latency, KnownAnswers) {
  const auto summary = summarize(std::vector<double>{50, 15, 40, 20, 35}).value();
  EXPECT_THAT(summary.percentiles, ElementsAre(35, 50, 50, 50));
  EXPECT_EQ(summary.mean, 32);
  EXPECT_NEAR(summary.stddev.value(), 14.4049, 1e-4);
  EXPECT_EQ(summary.min, 15);
  EXPECT_EQ(summary.max, 50);
}

TEST(Latency, NearestRankAtEveryCount) {
  std::mt19937 random(7);
  for (int count = 1; count <= 210; ++count) {
    std::vector<double> samples(count);
    std::iota(samples.begin(), samples.end(), 1);
    std::ranges::shuffle(samples, random);
    const auto summary = summarize(samples).value();
    for (std::size_t i = 0; i < kPercentiles.size(); ++i) {
      const double rank = summary.percentiles[i];
      EXPECT_GE(rank * 100, kPercentiles[i] * count);
      EXPECT_LT((rank - 1) * 100, kPercentiles[i] * count);
      EXPECT_EQ(rank == count, std::cmp_less(count, samples_needed(kPercentiles[i])));
    }
  }
}

TEST(Latency, TooLittleDataGivesNoFigure) {
  EXPECT_FALSE(summarize({}));
  EXPECT_FALSE(summarize(std::vector<double>{1}).value().stddev);
}

MemorySnapshot snapshot(std::uint64_t anonymous, std::uint64_t library, std::uint64_t model_file,
                        std::uint64_t peak, std::uint64_t slack = 0) {
  const MemoryUsage trimmed{anonymous, anonymous, anonymous, model_file, model_file, 0, library};
  MemoryUsage held = trimmed;
  held.anonymous_rss += slack;
  return {held, trimmed, true, peak, true};
}

MemorySnapshots whole_run() {
  return {.runtime = snapshot(10, 20, 0, 30),
          .inputs = snapshot(15, 20, 0, 35),
          .loaded = snapshot(115, 25, 0, 240, 7),
          .timed = snapshot(118, 30, 0, 300, 90),
          .ran = snapshot(118, 30, 0, 161)};
}

TEST(Memory, ChargesTheModelOnlyForItsOwn) {
  const MemoryFigures figures = attribute_memory(whole_run());
  EXPECT_EQ(figures.runtime, 30);
  EXPECT_EQ(figures.inputs, 5);
  EXPECT_EQ(figures.weights_pss, 100);
  EXPECT_EQ(figures.load_peak, 200);
  EXPECT_EQ(figures.working_set_pss, 3);
  EXPECT_EQ(figures.working_set_peak, 16);
  EXPECT_EQ(figures.allocator_slack, 90);
  EXPECT_EQ(figures.peak_rss, 300);
}

TEST(Memory, MappedWeightsAreWeightsThoughTheRunPagesThemIn) {
  MemorySnapshots snapshots = whole_run();
  snapshots.loaded->trimmed.model_file_mapped = 64;
  snapshots.ran = snapshot(118, 30, 64, 225);
  EXPECT_EQ(attribute_memory(snapshots).weights_pss, 164);
  EXPECT_EQ(attribute_memory(snapshots).weights_private_dirty, 100);
  EXPECT_EQ(attribute_memory(snapshots).working_set_peak, 16);
  snapshots.ran.reset();
  EXPECT_EQ(attribute_memory(snapshots).weights_pss, std::nullopt);
}

TEST(Memory, APeakThatWasNotResetIsUnknown) {
  MemorySnapshots snapshots = whole_run();
  snapshots.ran->peak_was_reset = false;
  EXPECT_EQ(attribute_memory(snapshots).working_set_peak, std::nullopt);
}

std::vector<std::string> codes(const Record& record) {
  std::vector<std::string> found;
  for (const Warning& warning : warnings_about(record)) found.push_back(warning.code.name());
  return found;
}

TEST(Warnings, EachNeedsItsEvidence) {
  Record record{.runtime = RuntimeInfo{.build = "build type=Release"},
                .samples_ms = std::vector<double>(100, 1),
                .memory = whole_run()};
  EXPECT_THAT(codes(record), IsEmpty());
  record.runtime->build = "ORT Build Info: build type=Debug";
  record.samples_ms.pop_back();
  record.memory.ran->trimmed.swapped = 4096;
  record.memory.ran->heap_returned = false;
  EXPECT_THAT(codes(record),
              ElementsAre("debug_runtime", "few_samples", "memory_swapped", "heap_not_returned"));
}

}  // namespace
}  // namespace ort_runner::test
