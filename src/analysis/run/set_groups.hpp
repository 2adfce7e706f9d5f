#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

// A run's data sets, and which of them have the same shapes.
namespace ort_runner {

// `hashes` are those of the inputs that were made. Empty for a single set.
std::vector<DataSetResult> data_set_results(const InputPlan& plan,
                                            const std::vector<Words>& hashes = {});

// The largest data set's share of the bytes of all.
double largest_share(const InputPlan& plan);

// For each data set, the first one that has its shapes.
SetList first_sets_alike(const InputPlan& plan);

struct SetGroup {
  std::string name;  // "seq=16", or "x [1, 16]" where an axis that varies has no name
  SetList sets;
};

// The timed sets by their shapes, the smallest first. A report of the first release does not say
// which data sets share one, so there each stands alone.
std::vector<SetGroup> groups_by_shape(const Run& run, const SetList& timed);

// "data set 3 (3.npz)"
std::string set_name(const Run& run, std::size_t set);

}  // namespace ort_runner
