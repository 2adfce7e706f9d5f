#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/comparing/score.hpp"
#include "experiment/lab.hpp"
#include "experiment/outputs/output_judge.hpp"

namespace ort_runner {

struct Contender {
  std::string label;
  std::vector<std::string> flags;
  Record record;
  CheckedOutputs outputs;
  Scores scores;
  double last_seconds = 0;  // of its last process

  ComparedCase result() const;
};

// Cases that take turns, one fresh process at a time. The first to enter is the baseline.
class Contest {
 public:
  // `expected_cases` sizes each process's share of the time budget.
  Contest(const CompareSettings& settings, std::size_t expected_cases, const Lab& lab);

  // Measures the case in full, memory and outputs included, as its process of the present round.
  // Throws only if the case cannot be prepared.
  void enter(const LabelledCase& entrant, std::span<const ModelInfo> twins = {});

  // Starts a round, and runs those of the chosen contenders that have not failed.
  void run_round(std::span<const std::size_t> chosen);

  // Against the baseline, for each round that both ran in.
  std::vector<double> log_ratios(std::size_t contender) const;

  bool is_running(std::size_t contender) const { return !contenders_[contender].record.failure; }
  bool is_interrupted() const { return interrupt_.has_value(); }
  const std::optional<Failure>& interrupt() const { return interrupt_; }
  std::size_t rounds() const { return round_ + 1; }

  // Without the time that failed processes took, since a hang should not cost the others theirs.
  double seconds() const { return seconds_; }

  // What a round of these contenders will take, going by their last processes.
  double round_seconds(std::span<const std::size_t> chosen) const;

  const std::vector<Contender>& contenders() const { return contenders_; }

 private:
  void set_length(Record& record) const;
  double fewest_cpu_s(const Record& record) const;
  void note_process(Contender& contender, double start);

  CompareSettings settings_;
  const Lab& lab_;
  OutputJudge judge_;
  std::vector<Contender> contenders_;
  double planned_slice_s_;
  double slice_s_;
  double pass_s_;
  double seconds_ = 0;
  std::size_t round_ = 0;
  std::optional<Failure> interrupt_;
};

}  // namespace ort_runner
