#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/profile.hpp"
#include "model/graph.hpp"

namespace ort_runner {

// What the runtime's profiler recorded. Times are in microseconds.
struct Trace {
  struct Call {
    std::size_t node = 0;
    std::int64_t thread = 0;
    double start = 0;
    double duration = 0;
  };

  std::vector<NodeTime> nodes;  // without their times
  std::vector<Call> calls;
  std::vector<double> run_starts;
};

// Leaves out the first `warmup` inferences. Each node's time is its trimmed mean over the others,
// so that one stall does not fall to whichever node it happened in.
Profile summarize_trace(Trace trace, std::size_t warmup);

// "casts", "transposes" or "copies"; empty for an operator that computes.
std::string_view plumbing_kind(std::string_view op);

// Marks the casts, transposes and copies that the model's own graph lacks.
void mark_inserted(Profile& profile, const Graph& graph);

struct OperatorTime {
  std::string op;
  std::set<std::string> providers;
  std::size_t nodes = 0;
  double ms = 0;
};

// The costliest first.
std::vector<OperatorTime> operator_times(const Profile& profile);

// Of the nodes that pass the test.
template <class Test>
OperatorTime time_where(const Profile& profile, const Test& test) {
  OperatorTime total;
  for (const NodeTime& node : profile.nodes) {
    if (!test(node)) continue;
    ++total.nodes;
    total.ms += node.ms;
  }
  return total;
}

double time_in_nodes_ms(const Profile& profile);

// Of the time in all nodes.
double share_of(const Profile& profile, double ms);

}  // namespace ort_runner
