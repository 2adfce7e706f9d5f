#include "experiment/optimize/recipes.hpp"

#include "core/error.hpp"
#include "result/frontier.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kThen = " + ";
constexpr const char* kFused = "fused";

// In "int7" the weights keep to half the range, so that no sum of two products saturates.
// clang-format off
constexpr auto kConversionSteps = std::to_array<ConversionStep>({
    {kPrepared, "prepare", "{}"},
    {kFused, "fuse", "{}"},
    {"float16", "halve", "{}"},
    {"smoothed", "smooth", R"({"strength": 0.8})", true},
    {"half-smoothed", "smooth", R"({"strength": 0.5})", true},
    {"dynamic int8", "dynamic", R"({"weights": "int8"})"},
    {"dynamic int7", "dynamic", R"({"weights": "int7"})"},
    {"dynamic uint8", "dynamic", R"({"weights": "uint8"})"},
    {"8-bit tables", "tables", "{}"},
    {"8-bit blocks", "blocks", R"({"bits": 8, "size": 128})"},
    {"small 8-bit blocks", "blocks", R"({"bits": 8, "size": 32})"},
    {"4-bit blocks", "blocks", R"({"bits": 4, "size": 128})"},
    {"small 4-bit blocks", "blocks", R"({"bits": 4, "size": 32})"},
    {"static int8", "static", R"({"activations": "uint8", "weights": "int8"})", true},
    {"static int7", "static", R"({"activations": "uint8", "weights": "int7"})", true},
    {"static uint8", "static", R"({"activations": "uint8", "weights": "uint8"})", true},
    {"static signed int8", "static", R"({"activations": "int8", "weights": "int8"})", true},
    {"bias-corrected int8", "corrected", R"({"is_reduced": false})", true},
    {"bias-corrected int7", "corrected", R"({"is_reduced": true})", true},
    {"QNN int8", "qnn", R"({"activations": "uint8"})", true},
    {"QNN int16", "qnn", R"({"activations": "uint16"})", true},
});
// clang-format on

bool has_any_of(const Graph& graph, std::string_view ops) {
  return std::ranges::any_of(graph.nodes,
                             [&](const Node& node) { return is_one_of(node.op, ops); });
}

std::ptrdiff_t count_of(const Graph& graph, std::string_view ops) {
  return std::ranges::count_if(graph.nodes,
                               [&](const Node& node) { return is_one_of(node.op, ops); });
}

// The fusions do not look into the branches of a merged decoder.
bool may_fuse(const StageMakeup& stage) {
  return has_any_of(stage.graph, "Softmax") && count_of(stage.graph, "MatMul") > 3 &&
         !(stage.decodes && has_any_of(stage.graph, "If"));
}

bool can_be_made(const std::string& recipe, const StageMakeup& stage) {
  if (recipe == kOriginal) return true;
  const ConversionStep& last = last_step_of(recipe);
  return (stage.has_samples || !last.needs_samples) && (last.name != kFused || may_fuse(stage)) &&
         can_be_made(source_of_recipe(recipe), stage);
}

Family dynamic_family(const Target& target) {
  const std::string own = target.saturates ? "dynamic int7" : "dynamic int8";
  Family family{"fused + smoothed + " + own, "smoothed + " + own, own, "fused + " + own,
                "half-smoothed + " + own};
  if (target.saturates) family.insert(family.end(), {"smoothed + dynamic uint8", "dynamic uint8"});
  return family;
}

// NNCF's placement of the scales leaves the products of a transformer in float.
Family static_family(const Target& target, bool is_convolutional) {
  Family family{"static int8", "bias-corrected int8"};
  if (target.saturates) family = {"static int7", "bias-corrected int7", "static uint8"};
  if (target.is_arm) family.insert(family.begin(), "static signed int8");
  if (!is_convolutional) family.resize(1);
  return family;
}

std::vector<Family> families_for(const StageMakeup& stage, const Target& target) {
  if (target.provider == "qnn") return {{"QNN int8", "QNN int16"}, {"float16"}};
  constexpr std::string_view kProducts = "MatMul Gemm LSTM ms.Attention";
  const bool is_convolutional = count_of(stage.graph, "Conv") > count_of(stage.graph, kProducts);
  const Family blocks{"4-bit blocks", "8-bit blocks", "small 8-bit blocks", "small 4-bit blocks"};
  std::vector<Family> families;
  // The one product at the end of a convolutional network takes no time worth saving.
  const bool is_worth_it =
      count_of(stage.graph, kProducts) > (is_convolutional && !target.saves_bytes ? 1 : 0);
  if (is_worth_it) families = {dynamic_family(target), blocks};
  if (stage.decodes) std::ranges::reverse(families);
  families.insert(is_convolutional ? families.begin() : families.end(),
                  static_family(target, is_convolutional));
  // An x86 processor computes float16 in float32, so there it saves only bytes.
  if (target.provider != "cpu") families.insert(families.begin(), {"float16"});
  if (target.provider == "cpu" && (target.is_arm || target.saves_bytes))
    families.push_back({"float16"});
  return families;
}

}  // namespace

const ConversionStep& last_step_of(const std::string& recipe) {
  const std::size_t sign = recipe.rfind(kThen);
  const std::string name = sign == std::string::npos ? recipe : recipe.substr(sign + kThen.size());
  for (const ConversionStep& step : kConversionSteps) {
    if (step.name == name) return step;
  }
  throw bad_input("there is no conversion '{}'. If it is a file, give it with --candidate.", name);
}

std::string source_of_recipe(const std::string& recipe) {
  const std::size_t sign = recipe.rfind(kThen);
  if (sign != std::string::npos) return recipe.substr(0, sign);
  return recipe == kPrepared ? kOriginal : kPrepared;
}

std::string float_base_of(const std::string& recipe) {
  return recipe.starts_with(kFused) ? kFused : kPrepared;
}

Family exact_recipes(const StageMakeup& stage) {
  return may_fuse(stage) ? Family{kPrepared, kFused} : Family{kPrepared};
}

std::vector<Family> lossy_families(const StageMakeup& stage, const Target& target) {
  std::vector<Family> families = families_for(stage, target);
  for (Family& family : families) {
    std::erase_if(family, [&](const std::string& recipe) { return !can_be_made(recipe, stage); });
    for (std::string& recipe : family) {
      const std::string_view step = last_step_of(recipe).step;
      // A lookup takes no time, so a smaller table is only worth its error where bytes count.
      if (target.saves_bytes && is_one_of(step, "dynamic blocks") &&
          has_any_of(stage.graph, "Gather"))
        recipe += " + 8-bit tables";
    }
  }
  return families;
}

}  // namespace ort_runner
