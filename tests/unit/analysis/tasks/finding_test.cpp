#include "unit/analysis/tasks/task_scene.hpp"

namespace ort_runner::test {
namespace {

struct SeenOutput {
  std::string name;
  Shape shape;
  std::string last_operator = "Add";
  std::vector<double> values{-3, 5, 0.5, -1, 2, 1, -2};
  ElementType type = ElementType::kFloat32;
};

// "classes in logits", or "none"
std::string found_in(const std::vector<SeenOutput>& seen, TaskFacts facts,
                     const Tensor* label = nullptr) {
  std::vector<NamedTensor> outputs;
  for (const SeenOutput& one : seen) {
    outputs.push_back({one.name, filled(one.shape, one.values, one.type)});
    facts.last_operators[one.name] = one.last_operator;
  }
  const auto task = find_task({facts, outputs, label});
  if (!task) return "none";
  EXPECT_THAT(task->reason, Not(IsEmpty()));
  return name_of(task->kind) + " in " + outputs.at(task->read.at(0)).name;
}

TaskFacts on_pictures() { return {.input_shapes = {{1, 3, 32, 48}}}; }
TaskFacts on_tokens() {
  return {.input_shapes = {{1, 12}, {1, 12}}, .mask_input = "attention_mask"};
}
TaskFacts on_tables() { return {.input_shapes = {{1, 30}}}; }

TEST(FindTask, ModelsOfPictures) {
  const auto found = [](const std::vector<SeenOutput>& seen) {
    return found_in(seen, on_pictures());
  };
  EXPECT_EQ(found({{"logits", {1, 1000}}}), "classes in logits");
  EXPECT_EQ(found({{"495", {1, 1000}, "Gemm"}}), "classes in 495");
  EXPECT_EQ(found({{"y", {1, 4, 1, 1}, "Softmax", {0.25}}}), "classes in y");
  EXPECT_EQ(found({{"fc1", {1, 512}, "BatchNormalization"}}), "embedding in fc1");
  EXPECT_EQ(found({{"fc1", {1, 212}, "Gemm", {-0.7, 0.4}}}), "none");
  EXPECT_EQ(found({{"last_hidden_state", {1, 17, 64}}, {"pooler_output", {1, 64}}}),
            "embedding in pooler_output");
  EXPECT_EQ(found({{"out", {1, 21, 32, 48}, "Conv"}, {"aux", {1, 21, 32, 48}, "Conv"}}),
            "segments in out");
  EXPECT_EQ(found({{"y", {1, 32, 48}, "ArgMax", {0, 2}, ElementType::kInt64}}), "segments in y");
  EXPECT_EQ(found({{"heatmaps", {1, 17, 8, 12}, "Conv"}}), "none");
  EXPECT_EQ(found({{"output", {1, 3, 64, 96}, "DepthToSpace"}}), "signal in output");
  EXPECT_EQ(found({{"predicted_depth", {1, 32, 48}, "Relu"}}), "signal in predicted_depth");
}

TEST(FindTask, ModelsOfText) {
  const auto found = [](const std::vector<SeenOutput>& seen) {
    return found_in(seen, on_tokens());
  };
  EXPECT_EQ(found({{"logits", {1, 2}}}), "classes in logits");
  EXPECT_EQ(found({{"logits", {1, 12, 9}}}), "segments in logits");
  EXPECT_EQ(found({{"start_logits", {1, 12}}, {"end_logits", {1, 12}}}), "classes in start_logits");
  EXPECT_EQ(found({{"last_hidden_state", {1, 12, 64}}, {"pooler_output", {1, 64}}}),
            "embedding in last_hidden_state");
  EXPECT_EQ(found({{"token_embeddings", {1, 12, 64}}, {"sentence_embedding", {1, 64}}}),
            "embedding in sentence_embedding");
  // A reranker's score has no sign to keep.
  EXPECT_EQ(found({{"logits", {1, 1}, "Gemm", {0.4}}}), "none");
}

TEST(FindTask, ModelsOfSoundAndTables) {
  const TaskFacts on_chunks{.input_shapes = {{1, 512}}, .is_stream = true};
  EXPECT_EQ(found_in({{"output", {1, 1}, "Sigmoid", {0.2}}}, on_chunks), "classes in output");
  EXPECT_EQ(found_in({{"y", {1, 512}}}, on_chunks), "signal in y");
  EXPECT_EQ(found_in({{"output", {1, 1, 1, 9000}, "Tanh"}}, on_tokens()), "signal in output");
  EXPECT_EQ(found_in({{"variable", {1, 1}, "ai.onnx.ml.LinearRegressor", {0.4}}}, on_tables()),
            "none");
  EXPECT_EQ(found_in({{"y", {1, 24}, "Gemm"}}, on_tables()), "none");
  EXPECT_EQ(found_in({{"label", {1}, "ai.onnx.ml.LinearClassifier", {7}, ElementType::kInt64},
                      {"probabilities", {1, 2}, "ai.onnx.ml.Normalizer", {0.5}}},
                     on_tables()),
            "classes in label");
}

TEST(FindTask, FlagsAndLabelsDecideWhatNothingElseDoes) {
  const std::vector<SeenOutput> two{{"a", {1, 24}}, {"b", {1, 10}}};
  const Tensor label = whole({}, {3});
  EXPECT_EQ(found_in(two, {.output = "b"}), "classes in b");
  EXPECT_EQ(found_in(two, {.asked = TaskKind::kEmbedding, .output = "b"}), "embedding in b");
  EXPECT_EQ(found_in({{"logits", {1, 10}}}, {.asked = TaskKind::kSignal}), "signal in logits");
  EXPECT_EQ(found_in(two, {}, &label), "classes in a");
  EXPECT_EQ(found_in(two, {.has_gate_on_answers = true}), "classes in a");
  EXPECT_EQ(found_in({{"embedding", {1, 64}}}, {}, &label), "embedding in embedding");
  EXPECT_THAT(error_of([&] { found_in(two, {.output = "c"}); }), HasSubstr("'a' [1, 24]"));
  const Tensor seven = whole({7}, {1});
  EXPECT_THAT(error_of([&] { found_in(two, {}, &seven); }), HasSubstr("suit none"));
}

TEST(FindTask, TheClassesOfAMapLieWhereThePicturesProportionsLeaveThem) {
  const auto pixels = [](const Shape& input, const Shape& output) {
    const auto task = task_for({.input_shapes = {input}}, "logits", filled(output, {-3, 5, 1}));
    return answer_to(*task, filled(output, {1})).shape;
  };
  EXPECT_THAT(pixels({1, 3, 64, 64}, {1, 150, 16, 16}), ElementsAre(1, 16, 16));
  EXPECT_THAT(pixels({1, 64, 64, 3}, {1, 16, 16, 150}), ElementsAre(1, 16, 16));
  EXPECT_THAT(pixels({1, 3, 32, 48}, {1, 32, 48, 5}), ElementsAre(1, 32, 48));
  EXPECT_THAT(pixels({1, 32, 48, 3}, {1, 5, 32, 48}), ElementsAre(1, 32, 48));
}

}  // namespace
}  // namespace ort_runner::test
