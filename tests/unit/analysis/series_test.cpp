#include "analysis/statistics/series.hpp"

#include <cmath>

#include "analysis/run/profile.hpp"
#include "analysis/statistics/steadiness.hpp"
#include "analysis/warnings/warnings.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// Around a median of 1, each sample keeping `memory` of the deviation before it.
std::vector<double> noise(std::size_t count, double memory, std::mt19937& random) {
  std::normal_distribution<double> normal(0, 0.03);
  std::vector<double> samples(count);
  double state = normal(random);
  for (double& sample : samples) {
    state = (memory * state) + (std::sqrt(1 - (memory * memory)) * normal(random));
    sample = std::exp(state);
  }
  return samples;
}

template <class Level>
std::vector<double> shaped(std::size_t count, const Level& level) {
  std::mt19937 random(1);
  std::vector<double> samples = noise(count, 0.5, random);
  for (std::size_t i = 0; i < count; ++i) samples[i] *= level(i);
  return samples;
}

std::map<std::string, std::string> trust_warnings(const Record& record) {
  std::map<std::string, std::string> by_code;
  for (const auto& [code, message] : warnings_about_trust(record)) by_code[code.name()] = message;
  return by_code;
}

template <class Level>
Record record_shaped(const Level& level, std::size_t sets = 1) {
  ProcessRecord process{.warmup = Samples(3, {1})};
  for (const double ms : shaped(100, level))
    process.samples.push_back({ms, process.samples.size() % sets});
  return {.processes = {process}};
}

template <class Level>
auto warnings_for(const Level& level) {
  return trust_warnings(record_shaped(level));
}

auto only(const char* code, const char* part) {
  return ElementsAre(testing::Pair(code, HasSubstr(part)));
}

TEST(MedianInterval, CoversEvenWhenSamplesAreCorrelated) {
  std::mt19937 random(2);
  for (const double memory : {0.0, 0.9}) {
    int covered = 0;
    double width = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const Interval interval = median_interval(noise(200, memory, random)).value();
      covered += interval.low <= 1 && interval.high >= 1 ? 1 : 0;
      width += (interval.high - interval.low) / 200;
    }
    // One that took the samples for independent would cover 40% at 0.9.
    EXPECT_GE(covered, 180) << memory;
    EXPECT_LT(width, memory == 0 ? 0.02 : 0.09) << memory;
  }
  EXPECT_FALSE(median_interval(noise(9, 0, random)));
}

TEST(MedianInterval, OfProcessesThatHardlyOverlapIsNotSetByAnOutlier) {
  std::vector<double> samples;
  for (const double level : {1.0, 1.02, 1.04}) samples.insert(samples.end(), 20, level);
  samples.back() = 50;
  const std::span<const double> all(samples);
  const auto interval = median_interval(all, {all.first(20), all.subspan(20, 20), all.last(20)});
  EXPECT_NEAR(interval.value().high, 1.02 + (4.303 * 0.02 / std::sqrt(3)), 1e-4);
  EXPECT_EQ(interval.value().low, 1);
}

TEST(MedianInterval, CoversAcrossProcessesAsFarAsTheirSamplesReach) {
  std::mt19937 random(3);
  for (const auto& [processes, least] : {std::pair(3, 320), {10, 372}}) {
    int covered = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::vector<double> samples;
      samples.reserve(static_cast<std::size_t>(processes) * 20);
      std::vector<std::span<const double>> blocks;
      for (const double level : noise(processes, 0, random)) {
        // Processes differ five times as much as their samples do.
        for (const double sample : noise(20, 0, random))
          samples.push_back(std::pow(level, 5) * sample);
        blocks.push_back(std::span(samples).last(20));
      }
      const Interval interval = median_interval(samples, blocks).value();
      covered += interval.low <= 1 && interval.high >= 1 ? 1 : 0;
    }
    EXPECT_GE(covered, least) << processes;
  }
}

TEST(Series, LevellingLeavesWhatIsNotTheDatasDoing) {
  EXPECT_THAT(levelled(Samples{{300, 2}, {1, 0}, {20, 1}, {600, 2}, {1, 0}}),
              ElementsAre(1, 1, 1, 2, 1));
}

TEST(Endurance, AStepFrom200To400) {
  const auto samples = shaped(300, [](std::size_t i) { return i < 150 ? 200 : 400; });
  const auto found = burst_and_sustained(samples, end_times_ms(samples, 1, {}, {})).value();
  EXPECT_NEAR(found.burst_p50_ms, 200, 6);
  EXPECT_NEAR(found.sustained_p50_ms, 400, 12);
  EXPECT_NEAR(found.parted_at_ms.value(), 30'000, 500);

  const auto steady = shaped(300, [](std::size_t) { return 200; });
  EXPECT_FALSE(burst_and_sustained(steady, end_times_ms(steady, 1, {}, {}))->parted_at_ms);
}

TEST(TrustWarnings, TellTheShapesOfSamplesApart) {
  EXPECT_THAT(warnings_for([](std::size_t i) { return i < 15 ? 3 : 1; }),
              only("short_warmup", "--warmup 34"));
  EXPECT_THAT(warnings_for([](std::size_t i) { return i < 60 ? 1 : 2; }),
              only("drift", "sample 61"));
  EXPECT_THAT(warnings_for([](std::size_t i) { return 1 + (static_cast<double>(i) / 50); }),
              only("drift", "No reading of the machine explains it"));
  EXPECT_THAT(warnings_for([](std::size_t i) { return i % 10 < 3 ? 2.5 : 1; }),
              only("two_peaks", "30% near"));
  EXPECT_THAT(warnings_for([](std::size_t i) { return i % 2 == 0 || i == 21 ? 10 : 1; }),
              only("two_peaks", "near"));
  EXPECT_THAT(warnings_for([](std::size_t) { return 1; }), IsEmpty());
  EXPECT_THAT(warnings_for([](std::size_t i) { return i % 30 == 0 ? 50 : 1; }), IsEmpty());
  EXPECT_THAT(
      warnings_for([](std::size_t i) { return 1 + (static_cast<double>(i * 37 % 100) / 30); }),
      IsEmpty());
}

TEST(TrustWarnings, ALongRunNeedsLessDrift) {
  const auto level = [](double ms) {
    return [ms](std::size_t i) { return i < 50 ? ms : ms * 1.25; };
  };
  EXPECT_THAT(warnings_for(level(1)), IsEmpty());
  EXPECT_THAT(warnings_for(level(200)), only("drift", "--duration"));
}

TEST(TrustWarnings, BigAndLittleCoresAreNamedButShapesAreNoPeaks) {
  const auto level = [](std::size_t i) { return i % 2 == 0 ? 1 : 3; };
  Record record = record_shaped([](std::size_t i) { return i % 10 < 3 ? 3 : 1; });
  record.conditions.clusters.resize(3);
  EXPECT_THAT(trust_warnings(record), only("two_peaks", "--cpus big"));
  EXPECT_THAT(trust_warnings(record_shaped(level, 2)), IsEmpty());
}

TEST(TrustWarnings, DriftNamesOnlyTheReadingsThatMoved) {
  Record record = record_shaped([](std::size_t i) { return i < 60 ? 1 : 2; });
  record.conditions.celsius = Readings{40, 41, 40, 41};
  record.conditions.clusters = {{.mhz = Readings{1200, 2400, 1200, 2400}}};
  EXPECT_THAT(trust_warnings(record), only("drift", "No reading of the machine explains it"));
  record.conditions.celsius = Readings{40, 71, 40, 71};
  record.conditions.clusters = {{.mhz = Readings{2400, 1200, 1200, 2400}}};
  EXPECT_THAT(trust_warnings(record),
              only("drift", "from 2400 to 1200 MHz, and the temperature rose from 40 to 71"));
}

TEST(TrustWarnings, TwoPeaksAreBlamedOnTheSchedulerOnlyIfItSteppedIn) {
  EXPECT_THAT(warnings_for([](std::size_t i) { return i % 4 == 0 ? 3 : 1; }),
              only("two_peaks", "One call in every 4"));
  Record record = record_shaped([](std::size_t i) { return i % 10 < 3 ? 3 : 1; });
  record.processes[0].usage = Usage{.involuntary_switches = 2};
  EXPECT_THAT(trust_warnings(record), only("two_peaks", "No reading of the machine explains it"));
  record.processes[0].usage = Usage{.involuntary_switches = 45};
  EXPECT_THAT(trust_warnings(record), only("two_peaks", "give up their CPU 45 times"));
}

// Data sets of 20 widths, which take turns.
template <class Level>
Record record_of_widths(const Level& level) {
  constexpr std::size_t kWidths = 20;
  Record record = record_shaped(level, kWidths);
  record.processes[0].warmup.clear();
  record.replan([](Plan& plan) {
    plan.inputs.inputs.resize(1);
    for (std::size_t set = 1; set < kWidths; ++set) {
      InputRecipe recipe;
      recipe.shape = {static_cast<std::int64_t>(set)};
      plan.inputs.further_sets.push_back({recipe});
    }
  });
  return record;
}

TEST(TrustWarnings, SlowFirstCallsAtNewShapesAreNoSlowStart) {
  EXPECT_THAT(trust_warnings(record_of_widths([](std::size_t i) { return i < 20 ? 30 : 1; })),
              only("slow_new_shape", "20 of the 100 samples"));
  for (const std::size_t slow : {8, 40}) {
    EXPECT_THAT(trust_warnings(record_of_widths([&](std::size_t i) { return i < slow ? 30 : 1; })),
                only("short_warmup", "--warmup"));
  }
  EXPECT_THAT(trust_warnings(record_of_widths([](std::size_t) { return 1; })), IsEmpty());
}

TEST(TrustWarnings, TheRuntimesDefaultIgnoresAQuota) {
  Record record{.processes = {{.load = LoadResult{.session_threads = 32}}}};
  record.replan([](Plan& plan) { plan.device.usable_cpus = 2; });
  record.conditions = {.cpu_quota = 2, .throttling = Throttling{7, 350}};
  const auto found = trust_warnings(record);
  EXPECT_THAT(found.at("too_many_threads"), AllOf(HasSubstr("default"), HasSubstr("--threads 2")));
  EXPECT_THAT(found.at("throttled"), AllOf(HasSubstr("7 times"), HasSubstr("--threads 2")));
}

TEST(TrustWarnings, OtherLoadMattersWhereItCrowdsTheRun) {
  Record record{.processes = {{.load = LoadResult{.session_threads = 4}}}};
  record.replan([](Plan& plan) { plan.device.usable_cpus = 16; });
  record.conditions = {.cpus = CpuSet(16), .watched_s = 1, .others_cpu_s = 1};
  EXPECT_THAT(trust_warnings(record), IsEmpty());
  record.processes[0].load->session_threads = 16;
  EXPECT_THAT(trust_warnings(record), only("busy_machine", "1.0 of the 16 CPUs"));
}

TEST(Profile, LeavesOutNestedTimeAndAStall) {
  Trace trace{.nodes = {{.name = "loop"}, {.name = "inner"}, {.name = "after"}}};
  for (int run = 1; run < 6; ++run) {
    const double start = run * 10'000;
    trace.run_starts.push_back(start);
    trace.calls.insert(trace.calls.end(), {{1, 7, start + 10, 400},
                                           {1, 7, start + 410, 400},
                                           {0, 7, start + 1, 1000},
                                           {2, 7, start + 1001, run % 3 == 0 ? 5000.0 : 50}});
  }
  const Profile profile = summarize_trace(trace);
  EXPECT_EQ(profile.inferences, 5);
  std::string text;
  for (const NodeResult& n : profile.nodes)
    text += fmt::format("{} {:g} x{:g}; ", n.name, n.time_ms, n.calls);
  EXPECT_EQ(text, "inner 0.8 x2; loop 0.2 x1; after 0.05 x1; ");
}

}  // namespace
}  // namespace ort_runner::test
