#pragma once

#include <set>

#include "inputs/sizes/input_facts.hpp"

namespace ort_runner {

// Moves the axes that the user left open to sizes that the graph accepts, without a runtime. Each
// step cures the first conflict of the forward pass and causes none before it.
class SizeFitter {
 public:
  // Everything must outlive it. `steering` holds the values that pick branches.
  SizeFitter(const Graph& graph, const std::vector<PlannedInput>& inputs,
             const KnownValues& steering, Inference& inference)
      : graph_(graph), inputs_(inputs), steering_(steering), inference_(inference) {}

  // Returns the conflict that is left, if any.
  std::optional<Conflict> fit(AxisTable& table);

  // The same, but a size of 1 may broadcast.
  std::optional<Conflict> fit_leniently(AxisTable& table);

  // Moves only axes that must equal another size. True if no conflict is left, or none before the
  // one that fit() could not cure either.
  bool follow(AxisTable& table, const std::optional<Conflict>& left);

  // The most memory that the tensors of one inference hold at these sizes.
  double peak_bytes(const AxisTable& table);

  // A fit renews it by itself.
  void renew_budget();
  bool has_budget() const { return inference_.work() < work_limit_; }

  // Called before each pass over the graph. It may throw, to keep to a deadline.
  std::function<void()> on_pass;

 private:
  using Group = std::vector<std::size_t>;
  enum class Outcome : std::uint8_t { kCured, kShort, kOvershot };

  std::optional<Conflict> climb(AxisTable& table);
  std::optional<Conflict> first_conflict(const AxisTable& table);
  Outcome outcome(const AxisTable& table, const Conflict& conflict);
  std::optional<AxisTable> cure(const AxisTable& table, const Conflict& conflict);
  std::optional<AxisTable> match(const AxisTable& table, const Conflict& conflict, bool alone);
  std::optional<std::int64_t> size_for(const AxisTable& table, const Group& group,
                                       const Conflict& conflict);
  void tolerate(const Conflict& broadcast);

  const Graph& graph_;
  const std::vector<PlannedInput>& inputs_;
  const KnownValues& steering_;
  Inference& inference_;
  std::size_t work_limit_ = 0;
  bool is_lenient_ = false;
  std::set<std::pair<std::size_t, int>> true_broadcasts_;
  std::vector<Group> moved_;
};

// Where the sizes that work come in short runs, such as 193 to 224, the end of the run is the one
// that the model was made for.
std::int64_t round_off(std::int64_t size, const std::function<bool(std::int64_t)>& works);

// The sets of variables that are worth moving together, likeliest first, out of those in the mask.
std::vector<std::vector<std::size_t>> groups_to_move(const AxisTable& table, std::uint64_t mask);

}  // namespace ort_runner
