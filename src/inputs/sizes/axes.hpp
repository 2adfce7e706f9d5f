#pragma once

#include <map>
#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

// One size, shared by the open axes that have one name.
struct AxisVariable {
  std::string label;  // the name, or "axis 2 of x"
  std::int64_t size = 1;
  SizeOrigin origin = SizeOrigin::kDefault;
  bool is_leading = false;  // the first of several axes, which is most often the batch
  bool is_pinned = false;   // the graph takes exactly this size
  std::string expression;   // of a derived one
  std::uint64_t operands = 0;
  std::string why;  // the reason for its size; empty if that is given or the default
  AxisRole role = AxisRole::kUnknown;
  std::int64_t largest_toy = 0;
  bool is_cut = false;  // its typical size would need too much memory

  // Only a refusal by the runtime changes a stated or typical size.
  bool is_preferred() const {
    return origin == SizeOrigin::kStated || origin == SizeOrigin::kTypical;
  }
  bool is_unchosen() const {
    return origin == SizeOrigin::kDefault || origin == SizeOrigin::kGuessed;
  }
  bool is_movable() const { return origin != SizeOrigin::kGiven && !is_preferred(); }
  bool name_says_batch() const;
};

// An open axis of an input.
struct AxisSlot {
  std::size_t input = 0;
  std::size_t position = 0;
  std::size_t variable = 0;
};

// The sizes of all open axes. It is a small value, which a search copies and changes.
class AxisTable {
 public:
  AxisTable() = default;

  // The inputs have their shapes from resolve_shapes().
  AxisTable(const std::vector<PlannedInput>& inputs, const InputSettings& settings);

  const std::vector<AxisVariable>& variables() const { return variables_; }
  const std::vector<AxisSlot>& slots() const { return slots_; }

  // The variable's bit in Quantity::variables. Past 63 of them, they share one.
  static std::uint64_t bit(std::size_t variable) {
    return std::uint64_t{1} << std::min<std::size_t>(variable, 63);
  }

  // A copy in which these variables have another size. By default it counts as a guess.
  AxisTable with(const std::vector<std::size_t>& changed, std::int64_t size,
                 SizeOrigin origin = SizeOrigin::kGuessed) const;

  // Changes in place. Derived sizes are stale until derive().
  void set(std::size_t index, std::int64_t size, SizeOrigin origin, std::string why);
  void derive();

  AxisVariable& variable(std::size_t index) { return variables_.at(index); }

  // Frees a slot from the others of its name, and returns its new variable.
  std::size_t split(std::size_t slot, const std::string& input_name);

  // Sets each input's shape, and what it says of its open axes.
  void apply(std::vector<PlannedInput>& inputs) const;

  // "height=32, width=32": the variables whose sizes differ from those in `before`.
  std::string changes_from(const AxisTable& before) const;

 private:
  void find_expressions(const InputSettings& settings);

  std::vector<AxisVariable> variables_;
  std::vector<AxisSlot> slots_;
  std::map<std::string, std::size_t, std::less<>> named_;
};

}  // namespace ort_runner
