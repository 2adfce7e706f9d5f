#pragma once

#include "analysis/statistics/quantiles.hpp"

// 95% intervals for shares of answers, which stay honest where few or none of them changed.
namespace ort_runner {

// Wilson's score interval.
Interval share_interval(double share, double rows);

// Tango's score interval for `lost - gained`, the shares that only one of two sides got right.
Interval drop_interval(double lost, double gained, double rows);

// Changes among the rows of samples, such as their tokens or pixels. The rows of one sample tend to
// change together, and then say less than as many samples would.
class RowChanges {
 public:
  void add(double rows, double lost, double gained = 0);

  double rows() const { return rows_; }
  double lost() const { return lost_; }
  double gained() const { return gained_; }

  // As many independent rows as vary as much: from the number of samples to that of the rows.
  double effective_rows() const;

 private:
  double samples_ = 0;
  double rows_ = 0;
  double lost_ = 0;
  double gained_ = 0;
  double row_squares_ = 0;
  double change_squares_ = 0;
  double products_ = 0;
};

}  // namespace ort_runner
