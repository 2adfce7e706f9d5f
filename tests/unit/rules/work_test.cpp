#include "rules/work.hpp"

#include <gmock/gmock.h>

#include "unit/rules/inferred.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;
using testing::ElementsAre;

Work work_in(const GraphBuilder& g) {
  const Inferred inferred(g);
  return count_work(inferred.graph(), inferred.inference());
}

double macs_of(std::string_view op, const std::vector<Given>& operands,
               const std::vector<Attribute>& attributes = {}) {
  return work_in(one_node(op, operands, attributes)).macs;
}

TEST(Work, CountsEachMultiplicationOfALayer) {
  EXPECT_EQ(macs_of("MatMul", {"5, 2, 3", "3, 4"}), 120);
  EXPECT_EQ(macs_of("Gemm", {"3, 2", "3, 4"}, {{"transA", 1}}), 24);
  EXPECT_EQ(macs_of("Conv", {"1, 4, 12, 12", "8, 2, 3, 3"}, {{"group", 2}}), 14'400);
  EXPECT_EQ(macs_of("ConvTranspose", {"1, 4, 5", "4, 2, 3"}), 120);
  EXPECT_EQ(macs_of("LSTM", {"9, 2, 4", "1, 32, 4", "1, 32, 8"}), 6912);
  EXPECT_EQ(macs_of("Einsum", {"2, 3, 4", "2, 5, 4"}, {{"equation", "bqd,bkd->bqk"}}), 120);
  EXPECT_EQ(macs_of("Attention", {"1, 2, 5, 8", "1, 2, 7, 8", "1, 2, 7, 8"}), 1120);
  EXPECT_EQ(macs_of("Relu", {"100"}), 0);
}

TEST(Work, NamesTheNodesThatItCannotCount) {
  const auto uncounted = [](std::string_view op, const std::vector<Given>& operands) {
    const Work work = work_in(one_node(op, operands));
    EXPECT_EQ(work.macs, 0);
    return work.uncounted;
  };
  EXPECT_THAT(uncounted("MatMul", {"?, 3", "3, 4"}), ElementsAre("MatMul 'MatMul1'"));
  EXPECT_THAT(uncounted("ms.QMoE", {"2, 3"}), ElementsAre("QMoE 'QMoE1'"));
  EXPECT_THAT(uncounted("Conv", {"1, 3, 8"}), ElementsAre("Conv 'Conv1'"));
  EXPECT_THAT(uncounted("Einsum", {"2, 3", "3, 4"}), ElementsAre("Einsum 'Einsum1'"));
}

TEST(Work, CountsOnlyABranchThatIsKnownToRun) {
  const auto work_on = [](const std::string& condition) {
    GraphBuilder g;
    const auto x = g.input("x", kFloat32, "1, 4");
    g.input("flag", kBool, "");
    g.node("Greater", {g.node("Size", {x}), g.integer(1)});
    GraphBuilder wide("then/");
    wide.output("a", wide.node("MatMul", {x, g.weight({4, 10})}));
    GraphBuilder narrow("else/");
    narrow.output("b", narrow.node("MatMul", {x, g.weight({4, 2})}));
    g.node("If", {condition}, {{"then_branch", wide}, {"else_branch", narrow}});
    return work_in(g);
  };
  EXPECT_EQ(work_on("Greater1").macs, 40);
  EXPECT_THAT(work_on("flag").uncounted,
              ElementsAre("MatMul 'then/MatMul1'", "MatMul 'else/MatMul1'"));
}

TEST(Work, AProductOfConstantsIsAWeightThatLoadingMakes) {
  GraphBuilder g;
  const auto folded = g.node("MatMul", {g.weight({100, 2}), g.weight({2, 100})});
  g.node("MatMul", {g.input("x", kFloat32, "1, 100"), folded});
  const Work work = work_in(g);
  EXPECT_EQ(work.macs, 10'000);
  EXPECT_THAT(work.derived_elements, ElementsAre(testing::Pair("MatMul", 9600)));
}

TEST(Work, TalliesPackedAndTiedWeights) {
  GraphBuilder g;
  const auto table = g.weight({50, 32});
  const auto vectors = g.node("Gather", {table, g.input("ids", kInt64, "1")});
  g.node("Gemm", {vectors, table}, {{"transB", 1}});
  g.node("ms.MatMulNBits", {vectors, g.weight({8, 1, 16}, kUint8), g.weight({8})},
         {{"K", 32}, {"N", 8}});
  const Work work = work_in(g);
  EXPECT_EQ(work.tied_elements, 1600);
  EXPECT_EQ(work.packed_parameters, 256 - 128 - 8);
  EXPECT_EQ(work.unpacking_macs, 256);
}

}  // namespace
}  // namespace ort_runner::test
