#pragma once

#include <map>

#include "result/record.hpp"
#include "spec/options.hpp"

// The one scorer, for a process that has just run and for one in a saved report.
namespace ort_runner {

// Less is better. For latency it is the mean of each data set's own p50, since the median of pooled
// sets would be that of whichever one lies in the middle.
struct Score {
  std::map<std::size_t, double> by_set;  // other objectives have one entry, for all sets
  std::size_t fewest_samples = 0;        // of any entry
  double log_of_all = 0;
};

// Of a case's processes, by their round.
using Scores = std::map<std::int64_t, Score>;

// Empty if the process lacks what it takes.
std::optional<Score> score_of(const ProcessRecord& process, Objective objective);

// Gives each data set the number that it has in another run, and drops those that it lacks.
void renumber_sets(Scores& scores, const std::map<std::size_t, std::size_t>& numbers);

// Leaves each score with the data sets that all of them have, and returns how many those are. If
// there are none, nothing changes.
std::size_t keep_common_sets(Scores& baseline, Scores& rival);

// The logarithm of each process's score on those data sets, or on all if none is named.
std::vector<double> logs_of(const Scores& scores, const SetList& sets = {});

// The same of the rival's over the baseline's, for each round that both ran in.
std::vector<double> paired_logs(const Scores& baseline, const Scores& rival,
                                const SetList& sets = {});

}  // namespace ort_runner
