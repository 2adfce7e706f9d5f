#include "analysis/run/run_result.hpp"
#include "analysis/run/timing_results.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// 100 bytes of copied weights and 50 of mapped ones. Loading peaks at 300, and an inference at 20.
Memory memory_in(MemoryTerms terms, bool heap_returned = true) {
  const bool peak_has_files = terms != MemoryTerms::kFootprint;
  const auto snapshot = [&](std::uint64_t own, std::uint64_t mapped, std::uint64_t peak) {
    const MemoryUsage usage{own, own, own, mapped, mapped, mapped, 0, 0, 2 * own};
    return MemorySnapshot{usage, usage, heap_returned, peak + (peak_has_files ? mapped : 0),
                          true,  terms};
  };
  ProcessRecord process;
  process.memory = {snapshot(10, 0, 10), snapshot(10, 0, 10), snapshot(110, 50, 310),
                    snapshot(115, 50, 130), snapshot(115, 50, 130)};
  return memory_of(process);
}

TEST(Systems, EachGivesTheSameSharesUnderItsOwnNames) {
  for (const auto terms : {MemoryTerms::kPss, MemoryTerms::kWorkingSet, MemoryTerms::kFootprint}) {
    const Memory memory = memory_in(terms);
    EXPECT_EQ(memory.terms, terms);
    EXPECT_EQ(memory.weights.total_bytes.get(), 150U);
    EXPECT_EQ(private_part_of(memory.weights), 100U);
    EXPECT_EQ(memory.working_set.total_bytes.get(), 5U);
    EXPECT_EQ(memory.model_bytes(), 170U);
    EXPECT_EQ(memory.weights.pss_bytes.has_value(), terms == MemoryTerms::kPss);
    EXPECT_EQ(memory.weights.commit_bytes.has_value(), terms == MemoryTerms::kWorkingSet);
    EXPECT_EQ(memory.weights.footprint_bytes.has_value(), terms == MemoryTerms::kFootprint);
  }
  EXPECT_EQ(memory_in(MemoryTerms::kWorkingSet).weights.commit_bytes, 200U);
  const Memory on_macos = memory_in(MemoryTerms::kFootprint);
  EXPECT_EQ(on_macos.process_peak(), 310U);
  EXPECT_THAT(on_macos.peak_rss_bytes.reason, HasSubstr("peak_footprint_bytes"));
}

TEST(Systems, AMacThatKeepsFreedMemoryGivesNoShares) {
  const Memory memory = memory_in(MemoryTerms::kFootprint, false);
  EXPECT_FALSE(memory.weights.total_bytes);
  EXPECT_FALSE(memory.model_bytes());
  EXPECT_THAT(memory.working_set.peak_bytes.reason, HasSubstr("MallocLargeCache=0"));
  EXPECT_EQ(memory.process_peak(), 310U);
}

TEST(Systems, AFewTicksOfCpuTimeAreNoReading) {
  const DeviceInfo windows{.cpu_time_step_s = 1.0 / 64};
  EXPECT_THAT(cpu_ms_of({.cpu_seconds = 1.0 / 64}, 100, windows).reason, HasSubstr("16 ms"));
  EXPECT_EQ(cpu_ms_of({.cpu_seconds = 1}, 100, windows).get(), 10);
  EXPECT_EQ(cpu_ms_of({.cpu_seconds = 0}, 100, DeviceInfo()).get(), 0);
}

}  // namespace
}  // namespace ort_runner::test
