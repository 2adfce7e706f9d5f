#pragma once

#include <string>
#include <vector>

#include "model/graph.hpp"
#include "result/record.hpp"

namespace ort_runner {

// What the runtime's profiler recorded. Times are in microseconds.
struct Trace {
  struct Call {
    std::size_t node = 0;
    std::int64_t thread = 0;
    double start = 0;
    double duration = 0;
  };

  std::vector<NodeResult> nodes;  // without their times
  std::vector<Call> calls;
  std::vector<double> run_starts;
};

// Each node's time is its trimmed mean over the inferences, so that one stall does not fall to
// whichever node it happened in.
Profile summarize_trace(Trace trace);

// "casts", "transposes" or "copies"; empty for an operator that computes.
std::string_view plumbing_kind(std::string_view op);

// Marks the casts, transposes and copies that the model's own graph lacks.
void mark_inserted(Profile& profile, const Graph& graph);

// Of the nodes that pass the test.
template <class Test>
OperatorResult time_where(const Profile& profile, const Test& test) {
  OperatorResult total;
  double all_ms = 0;
  for (const NodeResult& node : profile.nodes) {
    all_ms += node.time_ms;
    if (!test(node)) continue;
    ++total.nodes;
    total.time_ms += node.time_ms;
  }
  total.share = all_ms > 0 ? total.time_ms / all_ms : 0;
  return total;
}

ProfileResult profile_result(const Profile& profile);

}  // namespace ort_runner
