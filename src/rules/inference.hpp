#pragma once

#include <functional>
#include <map>
#include <span>

#include "rules/facts.hpp"

// The forward pass: from the inputs' sizes to the shapes and small constants of every value.
namespace ort_runner {

// A size that a node rejects, or accepts only by broadcasting a 1 that is meant to be larger.
struct Conflict {
  enum class Kind : std::uint8_t { kEqual, kAtLeast, kAtMost, kMultiple, kBroadcast };

  std::pair<std::size_t, int> place;  // the node, and which of its checks
  Kind kind = Kind::kEqual;
  Quantity got;
  Quantity wanted;
};

// "Conv 'c1' needs at least 7 where it gets 1"
std::string conflict_text(const Graph& graph, const Conflict& conflict);

// What a shape rule sees and does.
class Step : public NodeView {
 public:
  Step(const Node& viewed, std::vector<Facts>& facts) : NodeView(viewed, facts), writable_(facts) {}

  Facts& out(std::size_t output = 0);

  // Each notes a conflict if the sizes are known and do not fit.
  Quantity agree(const Quantity& got, const Quantity& wanted);
  Quantity broadcast(const Quantity& a, const Quantity& b);
  Quantities broadcast(Quantities a, const Quantities& b);
  void at_least(const Quantity& got, const Quantity& wanted);
  void at_most(const Quantity& got, const Quantity& wanted);
  void multiple_of(const Quantity& got, const Quantity& wanted);

  // Gives the first output the elements or bounds of an input.
  void keep_elements(std::size_t input = 0);
  void keep_bounds(std::size_t input = 0);

  std::vector<Conflict> conflicts;
  // Inputs whose value is a length, and the size that it has to match.
  std::vector<std::pair<std::int32_t, double>> lengths;

 private:
  void check(bool fails, Conflict::Kind kind, const Quantity& got, const Quantity& wanted);

  std::vector<Facts>& writable_;
  Facts unused_;
  int checks_ = 0;
};

using ShapeRule = Rule<void(Step&)>;
std::span<const ShapeRule> elementwise_shape_rules();
std::span<const ShapeRule> layout_shape_rules();
std::span<const ShapeRule> selection_shape_rules();
std::span<const ShapeRule> layer_shape_rules();

class Inference {
 public:
  explicit Inference(const Graph& graph);

  void set_input(ValueId value, Facts facts) { facts_[value] = std::move(facts); }

  // Stops at the first conflict that `matters`, and returns it.
  std::optional<Conflict> run(const std::function<bool(const Conflict&)>& matters = nullptr);

  const std::vector<Facts>& facts() const { return facts_; }
  const std::map<std::int32_t, double>& lengths() const { return lengths_; }

  // Whether the node's branch is taken: empty where a condition is unknown.
  std::optional<bool> runs(const Node& node) const;

  // The nodes visited by all runs so far.
  std::size_t work() const { return work_; }

 private:
  const Graph& graph_;
  std::vector<void (*)(Step&)> rules_;
  std::vector<Facts> facts_;
  std::map<std::int32_t, double> lengths_;
  std::size_t work_ = 0;
};

}  // namespace ort_runner
