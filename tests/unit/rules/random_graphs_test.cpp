#include <array>

#include "inputs/data/generate.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/sizes/planned_work.hpp"
#include "rules/uses.hpp"
#include "unit/inputs/loop/loop_models.hpp"
#include "unit/rules/inferred.hpp"
#include "unit/support/support.hpp"

// Every operator that has a rule, wired at random to operands that make no sense for it.
namespace ort_runner::test {
namespace {

using enum ElementType;

std::vector<std::string_view> operators_with_rules() {
  std::vector<std::string_view> ops;
  const auto add = [&](const auto&... tables) {
    const auto add_table = [&](const auto& table) {
      // A few of each row, so that long rows do not crowd out the others.
      for (const auto& rule : table) {
        const auto row = split(rule.ops, ' ');
        ops.insert(ops.end(), {row.front(), row[row.size() / 2], row.back()});
      }
    };
    (add_table(tables), ...);
  };
  add(elementwise_shape_rules(), layout_shape_rules(), selection_shape_rules(), layer_shape_rules(),
      operand_rules(), shape_operand_rules(), fused_operand_rules(), layout_carry_rules(),
      arithmetic_carry_rules());
  return ops;
}

class RandomNodes {
 public:
  explicit RandomNodes(unsigned seed) : random_(seed) {}

  // Adds a few nodes that read `values`, constants and each other, and passes each result out.
  void add_to(GraphBuilder& g, Words values) {
    for (int i = 0; i < 4; ++i) {
      Words operands(random_() % (random_() % 4 == 0 ? 11 : 4));
      for (std::string& name : operands) name = operand(g, values);
      const Words made = g.node_with_outputs(random_() % 4, pick(operators_), operands,
                                             {attribute(), attribute(), attribute()});
      for (const std::string& name : made) g.output(values.emplace_back(name), name);
    }
  }

 private:
  template <class List>
  List::value_type pick(const List& list) {
    return list[random_() % list.size()];
  }

  std::int64_t integer() {
    using Limits = std::numeric_limits<std::int64_t>;
    return pick(
        Shape{0, 0, 1, 1, -1, 2, 3, -7, 1LL << 31, 1LL << 52, Limits::max(), Limits::min()});
  }

  double number() { return pick(std::array{0.0, 0.5, -1.0, 1e19, -1e30, kUnbounded, kNotKnown}); }

  Shape list() {
    Shape values(random_() % 5);
    for (std::int64_t& value : values) value = integer();
    return values;
  }

  std::string operand(GraphBuilder& g, const Words& values) {
    switch (random_() % 12) {
      case 0: return "";
      case 1: return g.integer(integer());
      case 2: return g.integers(list());
      case 3: return g.number(static_cast<float>(number()));
      case 4: return g.weight(list());
      default: return pick(values);
    }
  }

  Attribute attribute() {
    constexpr std::array kNames{
        "axis",   "axes",         "perm",       "pads",     "strides", "dilations",
        "group",  "kernel_shape", "batch_dims", "to",       "split",   "blocksize",
        "layout", "own_inputs",   "num_heads",  "equation", "value",   "num_scan_inputs"};
    const char* name = pick(kNames);
    switch (random_() % 6) {
      case 0: return {name, number()};
      case 1: return {name, list()};
      case 2: return {name, pick(std::array{"", "ab,bc->ac", ",,->zz"})};
      default: return {name, integer()};
    }
  }

  std::mt19937 random_;
  std::vector<std::string_view> operators_ = operators_with_rules();
};

GraphBuilder with_two_inputs() {
  GraphBuilder g;
  g.input("a", kFloat32, "n=2, 3, 4");
  g.input("b", kInt64, "2");
  return g;
}

bool is_sound(const Facts& facts) {
  const auto is_size = [](const Quantity& size) {
    return !size.is_known() || (size.value >= 0 && size.value == std::floor(size.value));
  };
  return std::ranges::all_of(facts.shape.value_or(Quantities()), is_size) &&
         (facts.elements.empty() ||
          facts.count().value == static_cast<double>(facts.elements.size()));
}

TEST(RandomGraphs, SizesAreWholeAndElementsMatchThem) {
  RandomNodes nodes(1);
  for (int round = 0; round < 3000; ++round) {
    GraphBuilder g = with_two_inputs();
    nodes.add_to(g, {"a", "b"});
    const Inferred inferred(g);
    ASSERT_TRUE(std::ranges::all_of(inferred.inference().facts(), is_sound)) << round;
  }
}

TEST(RandomGraphs, GetAPlanThatKeepsGivenSizes) {
  RandomNodes nodes(2);
  for (int round = 0; round < 3000; ++round) {
    GraphBuilder g = with_two_inputs();
    nodes.add_to(g, {"a", "b"});
    const ModelInfo model = g.model();
    std::vector<Warning> warnings;
    const InputPlan plan =
        plan_inputs(model.inputs, {.dims = {{"n=2", 2}}}, 1 << 20, warnings, *model.graph);
    ASSERT_THAT(generate(plan.inputs[0].recipe).shape(), ElementsAre(2, 3, 4));
    ASSERT_EQ(generate(plan.inputs[1].recipe).count(), 2);
    ASSERT_GE(planned_work(*model.graph, plan).macs, 0);
  }
}

TEST(RandomGraphs, BesideALoopAreWiredOrRefused) {
  RandomNodes nodes(3);
  int wired = 0;
  for (int round = 0; round < 400; ++round) {
    const bool generates = round % 2 == 0;
    GraphBuilder g = generates ? small_decoder() : smoothing_filter();
    nodes.add_to(g, generates ? Words{"a", "b", "c", "d", "Concat1"} : Words{"x", "s", "Add1"});
    const Case measured{.loop = {.generate = generates, .stream = !generates}};
    try {
      plan_stages({{StageRole::kWhole, g}}, measured);
      ++wired;
    } catch (const Error& refusal) {
      EXPECT_THAT(refusal.what(), testing::EndsWith("."));
    }
  }
  EXPECT_GT(wired, 200);
}

}  // namespace
}  // namespace ort_runner::test
