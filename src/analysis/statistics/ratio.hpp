#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "analysis/statistics/quantiles.hpp"
#include "result/comparison.hpp"

// Ratios between cases. Every value here is one process's score: samples within a process are not
// independent, and each process has a speed of its own.
namespace ort_runner {

// A case's score over the baseline's.
struct Ratio {
  double value = 1;
  std::optional<Interval> interval;  // empty when there are too few processes
};

inline constexpr std::size_t kFewestForSpread = 3;

// No two processes of one model differ by this much. bench/process_spread.py measures by how much
// they do.
inline constexpr double kProcessFactor = 4;

// The mean without the lowest and the highest fifth, which a disturbed process cannot drag far.
double trimmed_mean(std::span<const double> values);

// From the logarithms of the ratios of processes that ran next to each other. The interval is
// Tukey and McLaughlin's for a trimmed mean. It needs three pairs. Where the quarters of
// the sequence differ more than independent pairs would, it comes from those quarters.
Ratio paired_ratio(std::span<const double> log_ratios, double alpha);

// From the log scores of two separate runs, by their trimmed means and with Yuen's interval. A side
// with fewer than three processes is taken to vary as much as the other; if both have, there is no
// interval.
Ratio unpaired_ratio(std::span<const double> baseline, std::span<const double> other, double alpha);

Verdict verdict_of(const Ratio& ratio, double margin);

// Gives a case or a shape its ratio, and the verdict that follows.
void set_ratio(auto& judged, const Ratio& ratio, double margin) {
  judged.verdict = verdict_of(ratio, margin);
  judged.ratio = ratio.value;
  set_ends(ratio.interval, judged.ratio_low, judged.ratio_high);
}

// The 5% chance that any interval of a comparison misses is divided among its cases, and among the
// times that it looks at them: 1% over all early looks, however many, and 4% for the last.
std::optional<double> early_alpha(std::size_t rounds, std::size_t comparisons);
double final_alpha(std::size_t comparisons);

// That of this round's early look, if it has one and every ratio is clear at it. Each list of log
// ratios has a value for each round.
std::optional<double> alpha_if_clear(std::span<const std::vector<double>> log_ratios,
                                     const CompareSettings& settings);

// The order of `count` cases in one round. Over the rounds, each takes each place equally often,
// and comes before each other one as often as after it.
std::vector<std::size_t> balanced_order(std::size_t count, std::size_t round);

}  // namespace ort_runner
