#pragma once

#include <span>

#include "rules/demand.hpp"
#include "rules/inference.hpp"

// The backward pass: from what each node asks of its operands to what that asks of the inputs.
namespace ort_runner {

// What a value rule sees and does. A demand with an unknown number in it is dropped, so rules need
// not check what is known.
class Use : public NodeView {
 public:
  Use(const Node& viewed, const Graph& graph, const std::vector<Facts>& facts,
      std::vector<Demands>& demands)
      : NodeView(viewed, facts), graph_(graph), demands_(demands) {}

  void ask(std::size_t input, Demand demand);
  void need(std::size_t input, Domain domain, std::string why, Role role = Role::kNone);
  void wish(std::size_t input, Domain domain, std::string why, Role role = Role::kNone);
  void hint(std::size_t input, Domain domain, std::string why, Role role = Role::kNone);

  // For an input that is a short list: element(i, count) gives each of its values.
  void need_list(std::size_t input, std::string why,
                 const std::function<double(double, double)>& element, Role role = Role::kNone);

  // A size of the first output as the model declares it, if it does.
  double declared(double axis, double fallback) const;

 private:
  const Graph& graph_;
  std::vector<Demands>& demands_;
};

// What an operator asks of its own inputs.
using ValueRule = Rule<void(Use&)>;
std::span<const ValueRule> operand_rules();
std::span<const ValueRule> shape_operand_rules();
std::span<const ValueRule> fused_operand_rules();

// How a demand on one of an operator's outputs becomes demands on its inputs.
using CarryRule = Rule<void(Use&, std::size_t output, const Demand&)>;
std::span<const CarryRule> layout_carry_rules();
std::span<const CarryRule> arithmetic_carry_rules();

// Passes a demand to an input whose elements reach the output unchanged, though maybe broadcast.
void pass_on(Use& use, std::size_t input, Demand demand);

// By value; complete for the graph's inputs.
std::vector<Demands> find_demands(const Graph& graph, const Inference& inference);

// The nodes that may run and whose work depends on the inputs' values.
std::vector<ValueDependence> find_dependences(const Graph& graph, const Inference& inference);

// The names of the inputs that a node's operands come from.
std::vector<std::string> inputs_feeding(const Graph& graph, std::size_t node);

}  // namespace ort_runner
