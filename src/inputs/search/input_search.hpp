#pragma once

#include <deque>

#include "inputs/plan/planner.hpp"

namespace ort_runner {

// Runs a plan once, and returns the runtime's complaint if it has one. It ends a search by
// throwing.
using Trial = std::function<std::optional<std::string>(const InputPlan&)>;

// The node that a complaint of the runtime is about.
std::optional<std::size_t> node_in(std::string_view complaint, const Graph& graph);

// Looks for inputs that run, where the graph alone did not give them. Sizes and values that the
// user gave are left alone.
class InputSearcher {
 public:
  InputSearcher(Planner& planner, Trial trial) : planner_(planner), trial_(std::move(trial)) {}

  // Starts from a candidate that failed, and makes at most this many trials.
  std::optional<Candidate> search(const Candidate& start, const std::string& complaint,
                                  std::size_t most_trials);

  // A candidate that runs, with the stated and typical sizes back, or as near to them as will run.
  Candidate regrown(const Candidate& found);

  // Whether a candidate runs after its open sizes have been fitted to the graph.
  bool works(Candidate& candidate);

  // What has been tried so far, for a message.
  std::string tried_text() const;

 private:
  struct Lead {
    Candidate candidate;
    std::string complaint;
  };

  // Each of these moves from a failed candidate, until `attempt` returns true.
  using Attempt = std::function<bool(Candidate)>;
  bool vary_sizes(const Lead& lead, const Attempt& attempt);
  bool vary_values(const Lead& lead, const Attempt& attempt);

  std::optional<std::string> run(const Candidate& candidate);
  Candidate simplified(Candidate found, const Candidate& start);

  Planner& planner_;
  Trial trial_;
  std::map<std::string, std::optional<std::string>> results_;  // by a digest of the plan
  std::set<std::string> varied_axes_;
  std::set<std::string> varied_inputs_;
  std::int64_t largest_size_ = 0;
  bool trusts_graph_ = true;
};

}  // namespace ort_runner
