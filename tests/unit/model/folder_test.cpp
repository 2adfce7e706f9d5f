#include "model/folder/model_set.hpp"
#include "model/tiny_model.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

class Folders : public testing::Test {
 protected:
  void add_graphs(const Words& names) const {
    for (const std::string& name : names) folder_.write(name, make_tiny_model().bytes);
  }

  ModelSet read(LoopSettings settings = {}, const std::string& below = "") const {
    settings.generate = true;
    return read_model_set((folder_.path() / below).string(), settings);
  }

  Words files(const LoopSettings& settings = {}, const std::string& below = "") const {
    Words names;
    for (const StageModel& stage : read(settings, below).stages) {
      names.push_back(std::filesystem::path(stage.model.file.path).filename().string());
    }
    return names;
  }

  std::string refusal(const LoopSettings& settings = {}, const std::string& below = "") const {
    return error_of([&] { read(settings, below); });
  }

  TemporaryFolder folder_;
};

TEST_F(Folders, TheMergedDecoderIsTheDefault) {
  add_graphs({"encoder_model.onnx", "decoder_model.onnx", "decoder_with_past_model.onnx",
              "decoder_model_merged.onnx"});
  EXPECT_THAT(files(), ElementsAre("encoder_model.onnx", "decoder_model_merged.onnx"));
  std::vector<StageRole> roles;
  for (const StageModel& stage : read({.decoder = "split"}).stages) roles.push_back(stage.role);
  EXPECT_THAT(roles,
              ElementsAre(StageRole::kEncoder, StageRole::kFirstDecoder, StageRole::kLaterDecoder));
  EXPECT_EQ(read().variant, std::nullopt);
  EXPECT_EQ(read().folder, folder_.path().string());
}

TEST_F(Folders, AVariantIsChosenInAnyOfItsSpellings) {
  add_graphs({"onnx/model.onnx", "onnx/model_q4.onnx", "onnx/model_q4f16.onnx",
              "onnx/model_quantized.onnx", "onnx/model_O2.onnx", "onnx/._model_fp16.onnx"});
  EXPECT_THAT(files(), ElementsAre("model.onnx"));
  EXPECT_THAT(read().other_variants, ElementsAre("o2", "q4", "q4f16", "quantized"));
  EXPECT_THAT(files({.variant = "_q4"}, "onnx"), ElementsAre("model_q4.onnx"));
  EXPECT_THAT(files({.variant = "q8"}), ElementsAre("model_quantized.onnx"));
  EXPECT_THAT(files({.variant = "O2"}), ElementsAre("model_O2.onnx"));
  EXPECT_THAT(files({.variant = "fp32"}), ElementsAre("model.onnx"));
  EXPECT_THAT(refusal({.variant = "fp16"}), HasSubstr("one of: fp32, o2, q4, q4f16, quantized"));
  EXPECT_THAT(refusal({.variant = "q4,fp32"}), HasSubstr("--vary variant="));
}

TEST_F(Folders, AStageNeverFallsBackToAnotherVariant) {
  add_graphs({"encoder_model.onnx", "decoder_model_merged.onnx", "decoder_model_merged_q4.onnx"});
  EXPECT_THAT(refusal({.variant = "q4"}), AllOf(HasSubstr("no variant 'q4' of encoder_model"),
                                                HasSubstr("q4+encoder_model=fp32")));
  for (const char* mixed : {"q4+encoder_model=fp32", "encoder=fp32,decoder=q4", "decoder=q4"}) {
    EXPECT_EQ(read({.variant = mixed}).variant, "encoder_model=fp32+decoder_model_merged=q4");
  }
  EXPECT_THAT(refusal({.variant = "joiner=q4"}), HasSubstr("no stage 'joiner'"));
}

TEST_F(Folders, WithoutAPlainFileOnlyALoneVariantIsTheDefault) {
  add_graphs({"tiny.en-encoder.int8.onnx", "tiny.en-decoder.int8.onnx"});
  EXPECT_THAT(files(), ElementsAre("tiny.en-encoder.int8.onnx", "tiny.en-decoder.int8.onnx"));
  EXPECT_EQ(read().variant, "int8");
  add_graphs({"tiny.en-encoder.fp16.onnx", "tiny.en-decoder.fp16.onnx"});
  EXPECT_THAT(refusal(), HasSubstr("one of: fp16, int8"));
}

TEST_F(Folders, WhatIsAmbiguousOrIncompleteIsRefused) {
  add_graphs({"two/model_1.onnx", "two/model_2.onnx", "late/decoder_with_past_model.onnx",
              "half/encoder_model.onnx", "sees/embed_tokens.onnx", "sees/vision_encoder.onnx",
              "sees/decoder_model_merged.onnx", "one/net.onnx"});
  folder_.write("lfs/model.onnx", "version https://git-lfs.github.com/spec/v1\n");
  folder_.write("torch/model.safetensors", "");
  EXPECT_THAT(refusal({}, "two"), HasSubstr("model_1.onnx, model_2.onnx"));
  EXPECT_THAT(refusal({}, "late"), HasSubstr("no decoder_model.onnx"));
  EXPECT_THAT(refusal({}, "half"), HasSubstr("no decoder"));
  EXPECT_THAT(refusal({}, "sees"), HasSubstr("vision_encoder, which cannot be chained"));
  EXPECT_THAT(refusal({}, "lfs"), HasSubstr("git lfs pull"));
  EXPECT_THAT(refusal({}, "torch"), HasSubstr("only a checkpoint"));
  EXPECT_THAT(refusal(), HasSubstr((folder_.path() / "sees").string()));
  EXPECT_THAT(refusal({.decoder = "split"}, "one"), HasSubstr("--decoder split needs"));
  EXPECT_THAT(refusal({.variant = "q4"}, "one/net.onnx"), HasSubstr("is one file"));
}

TEST_F(Folders, GenaisConfigurationNamesTheFilesAndTheFacts) {
  add_graphs({"d-int4.onnx", "e.onnx", "other.onnx"});
  const auto configure = [&](std::string_view more) {
    folder_.write("genai_config.json",
                  fmt::format(R"({}{{"search": {{"past_present_share_buffer": true}},
        "model": {{"context_length": 448, "bos_token_id": 0, "encoder": {{"filename": "e.onnx"}},
                  "decoder": {{"head_size": 64, "filename": "d-int4.onnx" {} }}}})",
                              "\xEF\xBB\xBF", more));
  };
  configure("}");
  EXPECT_THAT(files(), ElementsAre("e.onnx", "d-int4.onnx"));
  const LoopFacts facts = read().facts;
  EXPECT_EQ(facts.context_length.value().source, "model.context_length in genai_config.json");
  EXPECT_EQ(facts.start_token.value().value, 0);
  EXPECT_EQ(facts.head_size.value().value, 64);
  EXPECT_TRUE(facts.shares_buffer.value().value);
  EXPECT_FALSE(read({}, "other.onnx").facts.shares_buffer);
  configure(R"(, "pipeline": [{"head": {"filename": "other.onnx"}}]})");
  EXPECT_THAT(refusal(), HasSubstr("pipeline"));
  configure(R"(}, "vision": {"filename": "other.onnx"})");
  EXPECT_THAT(refusal(), HasSubstr("other.onnx, which cannot be chained"));
  configure("");
  EXPECT_THAT(refusal(), HasSubstr("is damaged"));
  configure("}");
  std::filesystem::remove(folder_.path() / "e.onnx");
  EXPECT_THAT(refusal(), HasSubstr("e.onnx', which is missing"));
}

TEST_F(Folders, FactsComeFromAboveTheExportsOnlyForAGeneration) {
  add_graphs({"onnx/model.onnx"});
  folder_.write("config.json", R"({"n_positions": 1024, "n_embd": 768, "n_head": 12})");
  const LoopFacts facts = read({}, "onnx/model.onnx").facts;
  EXPECT_EQ(facts.context_length.value().value, 1024);
  EXPECT_EQ(facts.head_size.value().source, "n_embd / n_head in ../config.json");
  EXPECT_FALSE(read_model_set(folder_.path().string(), {}).facts.context_length);
  folder_.write("config.json", R"({"n_positions": 512, "relative_attention_num_buckets": 32,
                                   "decoder_start_token_id": 0, "d_kv": "wide"})");
  EXPECT_FALSE(read().facts.context_length);
  EXPECT_FALSE(read().facts.head_size);
  EXPECT_EQ(read().facts.start_token.value().value, 0);
}

class MediaLength : public testing::Test {
 protected:
  MediaLength() { model().file.path = (folder_.path() / "voice.onnx").string(); }

  ModelInfo& model() { return set_.stages.front().model; }

  // -1 for none.
  double call_ms(const LoopSettings& settings, const Shape& shape) {
    model().inputs = {tensor_input("x", ElementType::kFloat32, {})};
    std::vector<Warning> warnings;
    const auto media =
        media_of(set_, settings, {.inputs = {{.recipe = {.name = "x", .shape = shape}}}}, warnings);
    return media ? media->call_ms.value() : -1;
  }

  // 0 for none.
  double sample_rate(const std::string& output, std::vector<Axis> axes,
                     const LoopSettings& settings = {}) {
    model().inputs = {tensor_input("input", ElementType::kInt64, {named("b"), named("n")})};
    model().outputs = {tensor_input(output, ElementType::kFloat32, std::move(axes))};
    std::vector<Warning> warnings;
    return media_of(set_, settings, {}, warnings).value_or(Media()).sample_rate;
  }

  TemporaryFolder folder_;
  ModelSet set_{.stages = {{}}};
};

TEST_F(MediaLength, AStreamAdvancesByItsStatedStep) {
  const LoopSettings stream{.stream = true};
  model().metadata = {{"T", "45"}, {"decode_chunk_len", "32"}};
  EXPECT_EQ(call_ms(stream, {1, 45, 80}), 320);
  EXPECT_EQ(call_ms({}, {1, 45, 80}), -1);
  EXPECT_EQ(call_ms({.stream = true, .chunk_ms = 5}, {1, 45, 80}), 5);
  model().metadata = {{"window_size", "121"}, {"chunk_shift", "112"}};
  EXPECT_EQ(call_ms(stream, {1, 80, 121}), 1120);
  EXPECT_EQ(call_ms(stream, {1, 80, 32}), -1);
  model().metadata = {{"chunk_size", "16"}, {"subsampling_factor", "4"}, {"right_context", "6"}};
  EXPECT_EQ(call_ms(stream, {1, 67, 80}), 640);
  model().metadata = {{"sample_rate", "16000"}, {"hop_length", "256"}, {"n_fft", "512"}};
  EXPECT_EQ(call_ms(stream, {1, 257, 1, 2}), 16);
  EXPECT_EQ(call_ms(stream, {1, 3, 257, 2}), 48);
  EXPECT_EQ(call_ms(stream, {1, 576}), -1);
}

TEST_F(MediaLength, ASpeechEncoderCoversItsPlannedFrames) {
  const LoopSettings generate{.generate = true};
  folder_.write("preprocessor_config.json",
                R"({"sampling_rate": 16000, "feature_size": 80, "hop_length": 160, "n_fft": 400})");
  EXPECT_EQ(call_ms(generate, {1, 80, 3000}), -1);
  set_.stages.front().role = StageRole::kEncoder;
  EXPECT_EQ(call_ms(generate, {1, 80, 3000}), 30'000);
  EXPECT_EQ(call_ms(generate, {1, 3, 224}), -1);
  model().metadata = {{"model_type", "whisper-tiny"}};
  EXPECT_EQ(call_ms(generate, {1, 128, 1000}), 10'000);
  folder_.write("preprocessor_config.json", R"({"sampling_rate": 16000, "feature_size": 1})");
  EXPECT_EQ(call_ms(generate, {1, 80'000}), 5000);
}

TEST_F(MediaLength, OnlyAnOutputThatSurelyIsAudioHasARate) {
  model().metadata = {{"model_type", "matcha-tts"}, {"sample_rate", "22050"}};
  EXPECT_EQ(sample_rate("y", {{1}, named("bands"), named("t")}), 0);
  EXPECT_EQ(sample_rate("audio", {named("t")}), 22'050);
  EXPECT_EQ(sample_rate("mel", {named("t")}, {.sample_rate = 8000}), 8000);
  model().metadata = {};
  folder_.write("voice.onnx.json", R"({"audio": {"sample_rate": 16000}})");
  EXPECT_EQ(sample_rate("output", {named("b"), {1}, named("t")}), 16'000);
  EXPECT_EQ(sample_rate("output", {named("b"), {192}, named("t")}), 0);
  EXPECT_THAT(error_of([&] { sample_rate("y", {}, {.generate = true, .sample_rate = 8000}); }),
              HasSubstr("--chunk"));
}

}  // namespace
}  // namespace ort_runner::test
