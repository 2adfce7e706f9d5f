#include <gmock/gmock.h>

#include <random>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/accuracy/shares.hpp"
#include "cli/preparing/preparing.hpp"
#include "experiment/accuracy/evaluate.hpp"
#include "formats/npz_writer.hpp"
#include "unit/support/scripted_worker.hpp"

namespace ort_runner::test {
namespace {

TEST(Shares, WilsonsIntervalHasItsKnownEnds) {
  EXPECT_NEAR(share_interval(0.5, 100).low, 0.40383, 1e-5);
  EXPECT_NEAR(share_interval(1, 100).low, 0.96301, 1e-5);
  EXPECT_EQ(share_interval(1, 100).high, 1);
}

TEST(Shares, NoChangedAnswerStillLeavesDoubt) {
  const double bound = 1.959964 * 1.959964;
  EXPECT_NEAR(drop_interval(0, 0, 500).high, bound / (500 + bound), 1e-7);
  EXPECT_NEAR(drop_interval(0, 0, 500).low, -bound / (500 + bound), 1e-7);
}

// With several rows, a sample's change together: all or none of them can be lost.
double drop_coverage(int samples, int rows, double lost, double gained) {
  constexpr int kTrials = 1000;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same on every run
  const auto draw = [&] { return static_cast<double>(random()) / 0x1p32; };
  int covered = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    RowChanges changes;
    for (int sample = 0; sample < samples; ++sample) {
      const double luck = draw();
      changes.add(rows, luck < lost ? rows : 0, luck > 1 - gained ? rows : 0);
    }
    const auto [low, high] =
        drop_interval(changes.lost() / changes.rows(), changes.gained() / changes.rows(),
                      changes.effective_rows());
    covered += low <= lost - gained && lost - gained <= high ? 1 : 0;
  }
  return static_cast<double>(covered) / kTrials;
}

TEST(Shares, TheDropsIntervalHoldsTheTruthAsOftenAsItSays) {
  EXPECT_NEAR(drop_coverage(200, 1, 0.02, 0.005), 0.96, 0.025);
  EXPECT_NEAR(drop_coverage(100, 1, 0.3, 0.1), 0.95, 0.025);
  EXPECT_NEAR(drop_coverage(60, 50, 0.2, 0.05), 0.95, 0.025);
}

struct AccuracySchedule : ScriptedLab {
  Accuracy evaluated(std::int64_t samples, std::uint64_t most_kept_bytes) {
    const NamedTensor input = make_tiny_model().input;
    Shape shape = input.tensor.shape();
    shape.insert(shape.begin(), samples);
    std::vector<NamedTensor> arrays;
    arrays.push_back({input.name, Tensor(input.tensor.type(), shape)});
    std::ranges::fill(arrays[0].tensor.bytes(), 0);
    const std::string data = (folder.path() / "data.npz").string();
    write_npz(data, arrays);
    const Options options = options_of("accuracy", "--vary threads=1,2 --data " + shell_word(data));
    script.output = [](const SessionSettings& session) { return session.threads == 1 ? 3 : 4; };
    script.ms = [this](const Script::Call& call) {
      return (call.session.threads == 1 ? 2 : 1) * (call.number % 2 == 0 ? 1 : odd_factor);
    };
    Study study = prepare_study(made_ready(list_cases(options), options), options.accuracy);
    Evaluation evaluation = evaluate(study, options.accuracy, lab, most_kept_bytes);
    return accuracy_of(std::move(evaluation.cases), study.samples->count, evaluation.data, {});
  }

  double odd_factor = 1;
};

TEST_F(AccuracySchedule, LoadsEachModelOnceAndKeepsFewTimes) {
  const Accuracy accuracy = evaluated(2000, 1 << 30);
  EXPECT_EQ(script.loaded.size(), 2);
  const AccuracyCase& candidate = accuracy.cases.at(1);
  EXPECT_EQ(candidate.samples, 2000);
  EXPECT_EQ(candidate.run.latency.sample_count, 500);
  EXPECT_EQ(candidate.ratio, 0.5);
  EXPECT_NEAR(candidate.run.throughput.inferences_per_second.value(), 1000, 1e-6);
  EXPECT_NEAR(candidate.outputs.at(0).sqnr_db.value(), 10, 1e-9);
}

TEST_F(AccuracySchedule, TheTimesThatAreKeptMissNoKindOfSample) {
  odd_factor = 10;
  const Accuracy accuracy = evaluated(1000, 1 << 30);
  EXPECT_NEAR(
      static_cast<double>(std::ranges::count(accuracy.cases.at(1).run.latency.samples_ms, 10)), 250,
      40);
}

TEST_F(AccuracySchedule, TakesRoundsWhereTheReferencesOutputsAreTooMany) {
  const Accuracy accuracy = evaluated(2000, 40'000);
  EXPECT_GE(script.loaded.size(), 6);
  for (const AccuracyCase& one : accuracy.cases) {
    EXPECT_EQ(one.samples, 2000);
    EXPECT_NEAR(static_cast<double>(one.run.latency.sample_count), 500, 5);
  }
  EXPECT_NEAR(accuracy.cases.at(1).outputs.at(0).sqnr_db.value(), 10, 1e-9);
}

}  // namespace
}  // namespace ort_runner::test
