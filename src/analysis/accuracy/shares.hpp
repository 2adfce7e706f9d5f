#pragma once

#include <span>

#include "analysis/statistics/quantiles.hpp"
#include "result/answers.hpp"

// 95% intervals for shares of answers, which stay honest where few or none of them changed.
namespace ort_runner {

// Wilson's score interval.
Interval share_interval(double share, double rows);

// Tango's score interval for `lost - gained`, the shares that only one of two sides got right.
Interval drop_interval(double lost, double gained, double rows);

// For a score that is no mean over samples, such as mAP: the samples are dealt into up to this many
// groups, and `drops_without` has the drop with each group left out in turn.
inline constexpr std::size_t kJackknifeGroups = 20;
Interval jackknife_interval(double drop, std::span<const double> drops_without);

// Changes among the rows of samples, such as their tokens or pixels. The rows of one sample tend to
// change together, and then say less than as many samples would. So do neighbouring chunks of a
// stream, which are therefore taken in a few dozen stretches.
class RowChanges {
 public:
  explicit RowChanges(bool is_stream = false) : is_stream_(is_stream) {}

  void add(double rows, double lost, double gained = 0);

  double rows() const { return rows_; }
  double lost() const { return lost_; }
  double gained() const { return gained_; }

  // As many independent rows as vary as much: from the number of samples to that of the rows.
  double effective_rows() const;

  // With the drop and its interval, unless it is the reference's. Empty without rows.
  std::optional<TaskScore> score(std::string metric, double value, bool is_reference) const;

 private:
  struct Spread {
    double groups = 0;
    double row_squares = 0;
    double change_squares = 0;
    double products = 0;

    void add(double rows, double change);
  };

  bool is_stream_;
  std::size_t samples_ = 0;
  double rows_ = 0;
  double lost_ = 0;
  double gained_ = 0;
  Spread by_sample_;
  std::vector<std::pair<double, double>> stretches_;  // their rows, and their change
  std::size_t stretch_length_ = 1;
};

}  // namespace ort_runner
