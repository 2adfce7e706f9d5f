#include <numeric>

#include "analysis/run/run_result.hpp"
#include "analysis/statistics/quantiles.hpp"
#include "analysis/warnings/warnings.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

TEST(Latency, NearestRankAtEveryCount) {
  std::mt19937 random(7);
  for (int count = 1; count <= 210; ++count) {
    std::vector<double> samples(count);
    std::iota(samples.begin(), samples.end(), 1);
    std::ranges::shuffle(samples, random);
    for (const int percentile : kPercentiles) {
      const double rank = quantile(samples, percentile / 100.0);
      EXPECT_GE(rank * 100, percentile * count);
      EXPECT_LT((rank - 1) * 100, percentile * count);
      EXPECT_EQ(rank == count, std::cmp_less(count, samples_needed(percentile)));
    }
  }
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
  const Memory figures = memory_of(ProcessRecord{.memory = whole_run()});
  EXPECT_EQ(figures.runtime_bytes.get(), 30);
  EXPECT_EQ(figures.inputs_bytes.get(), 5);
  EXPECT_EQ(figures.weights.pss_bytes.get(), 100);
  EXPECT_EQ(figures.load_peak_bytes.get(), 200);
  EXPECT_EQ(figures.working_set.pss_bytes.get(), 3);
  EXPECT_EQ(figures.working_set.peak_bytes.get(), 16);
  EXPECT_EQ(figures.working_set.all_calls_peak_bytes.get(), 155);
  EXPECT_EQ(figures.model_bytes(), 255);
  EXPECT_EQ(figures.allocator_slack_bytes.get(), 90);
  EXPECT_EQ(figures.peak_rss_bytes.get(), 300);
}

TEST(Memory, MappedWeightsAreWeightsThoughTheRunPagesThemIn) {
  MemorySnapshots snapshots = whole_run();
  snapshots.loaded->trimmed.model_file_mapped = 64;
  snapshots.ran = snapshot(118, 30, 64, 225);
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).weights.pss_bytes.get(), 164);
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).weights.private_dirty_bytes.get(), 100);
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).working_set.peak_bytes.get(), 16);
  snapshots.ran.reset();
  snapshots.timed.reset();
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).weights.pss_bytes.get(), std::nullopt);
}

TEST(Memory, TheNeedIsThatOfTheLargestProcess) {
  MemorySnapshots later = whole_run();
  later.timed->peak_rss = 400;
  later.ran.reset();
  const Record record{.processes = {{.memory = whole_run()}, {.memory = later}, {}}};
  EXPECT_EQ(memory_of(record).model_bytes(), 355);
  EXPECT_EQ(memory_of(record).working_set.peak_bytes.get(), 16);
  EXPECT_EQ(memory_of(record).peak_rss_bytes.get(), 400);
}

TEST(Memory, OnWindowsTheTimedCallsCountWhereTheyRaisedTheMark) {
  MemorySnapshots snapshots = whole_run();
  snapshots.timed->terms = MemoryTerms::kWorkingSet;
  snapshots.timed->peak_was_reset = false;
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).working_set.all_calls_peak_bytes.get(),
            155);
  // The mark is still that of loading, so only what the calls left is known.
  snapshots.timed->peak_rss = snapshots.loaded->peak_rss;
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).working_set.all_calls_peak_bytes.get(),
            93);
}

TEST(Memory, APeakThatWasNotResetIsUnknown) {
  MemorySnapshots snapshots = whole_run();
  snapshots.ran->peak_was_reset = false;
  EXPECT_EQ(memory_of(ProcessRecord{.memory = snapshots}).working_set.peak_bytes.get(),
            std::nullopt);
}

std::vector<std::string> codes(const Record& record) {
  std::vector<std::string> found;
  for (const auto checks : {warnings_about, warnings_about_memory}) {
    for (const Warning& warning : checks(record)) found.push_back(warning.code.name());
  }
  return found;
}

TEST(Warnings, EachNeedsItsEvidence) {
  Record record;
  record.add({.runtime = RuntimeInfo{.build = "build type=Release"},
              .samples = Samples(100, {1}),
              .memory = whole_run()});
  EXPECT_THAT(codes(record), IsEmpty());
  ProcessRecord& process = record.processes.front();
  process.runtime->build = "ORT Build Info: build type=Debug";
  process.samples.pop_back();
  process.memory.ran->trimmed.swapped = 4096;
  process.memory.ran->heap_returned = false;
  EXPECT_THAT(codes(record),
              ElementsAre("debug_runtime", "few_samples", "memory_swapped", "heap_not_returned"));
}

}  // namespace
}  // namespace ort_runner::test
