#pragma once

#include <set>

#include "model/editing/flat_graphs.hpp"

// Copies of a float16 model that show what a provider hides by computing in float32.
namespace ort_runner {

inline constexpr double kLargestFloat16 = 65504;

// From here on a value rounds to infinity.
inline constexpr std::int64_t kFloat16Overflow = 65520;

// The float16 results that can be larger than what their nodes read, in the graph's order.
Words results_that_can_overflow(const StoredModel& graph);

// Its taps are the largest magnitudes of those results. Its graphs count from `first_graph`.
std::string model_with_peaks(const FlatGraphs& model, std::size_t first_graph, WeightFile& weights);

// In it these tensors are infinite wherever float16 cannot hold them.
std::string model_with_true_overflow(const FlatGraphs& model, const std::set<std::string>& tensors,
                                     WeightFile& weights);

// Makes `to` such a copy of `from`, in float16.
void add_true_overflow(ModelWriter& writer, const std::string& from, const std::string& to);

// The nodes that make or read these tensors, or a copy of their values.
Words nodes_around(const FlatGraphs& model, std::set<std::string> tensors);

}  // namespace ort_runner
