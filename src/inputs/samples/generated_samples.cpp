#include "core/error.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/samples/sample_set.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kGeneratedSamples = 20;
constexpr std::size_t kGeneratedChunks = 100;

class GeneratedSamples final : public SampleSet {
 public:
  explicit GeneratedSamples(const InputPlan& plan) : recipes_(plan.recipes()) {
    const DataSet first = sample(0);
    const DataSet second = sample(1);
    count = 1;
    for (std::size_t i = 0; i < first.size(); ++i) {
      inputs.emplace_back(plan.inputs[i]);
      if (content_hash_of(first[i]) != content_hash_of(second[i])) count = kGeneratedSamples;
    }
  }

  DataSet sample(std::size_t index) override {
    std::vector<InputRecipe> recipes = recipes_;
    for (InputRecipe& recipe : recipes) recipe.seed += index;
    return make_inputs(recipes);
  }

  Tensor label(std::size_t) override { throw run_failed("generated inputs have no labels"); }
  std::optional<std::string> source_of(std::size_t) const override { return std::nullopt; }

 private:
  std::vector<InputRecipe> recipes_;
};

class PlannedChunks final : public SampleSet {
 public:
  explicit PlannedChunks(const InputPlan& plan) : sets_(plan.all_sets()) {
    count = sets_.size() > 1 ? sets_.size() : kGeneratedChunks;
    recordings = {0};
    for (const PlannedInput& input : plan.inputs) inputs.emplace_back(input);
  }

  DataSet sample(std::size_t index) override {
    if (sets_.size() > 1) return maker_.make(sets_.at(index));
    std::vector<InputRecipe> recipes = sets_.front();
    for (InputRecipe& recipe : recipes) recipe.seed += index;
    return maker_.make(recipes);
  }

  Tensor label(std::size_t) override { throw run_failed("these chunks have no labels"); }
  std::optional<std::string> source_of(std::size_t) const override { return std::nullopt; }

 private:
  std::vector<std::vector<InputRecipe>> sets_;
  InputMaker maker_;
};

}  // namespace

std::unique_ptr<SampleSet> planned_chunks(const InputPlan& plan) {
  return std::make_unique<PlannedChunks>(plan);
}

std::unique_ptr<SampleSet> generated_samples(const InputPlan& plan) {
  return std::make_unique<GeneratedSamples>(plan);
}

}  // namespace ort_runner
