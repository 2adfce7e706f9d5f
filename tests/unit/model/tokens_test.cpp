#include "model/tokens/detokeniser.hpp"
#include "model/tokens/text_rules.hpp"
#include "model/tokens/unicode.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

struct TokenFolder {
  TokenFolder(const std::string& name, std::string_view contents) {
    folder.write(name, contents);
    model.file.path = folder.write("onnx/model.onnx", "");
  }

  std::string text_of(const Tokens& tokens) const {
    return read_detokeniser(model, {}).value()(tokens);
  }

  TextRules rules() const {
    const ModelSet models{.stages = {{"", StageRole::kEncoder, model}, {.model = model}}};
    return free_run_of(models, {}).rules;
  }

  TemporaryFolder folder;
  ModelInfo model;
};

Words plain_words(std::string_view text) {
  const std::u32string plain = plain_text(text);
  Words words;
  for (const std::u32string_view word : words_in(plain)) words.push_back(utf8_of(word));
  return words;
}

TEST(Detokeniser, JoinsBytesAcrossTokensAndSkipsSpecialOnes) {
  const TokenFolder files("tokenizer.json", R"({"decoder": {"type": "ByteLevel"},
      "added_tokens": [{"id": 5, "content": "[end]", "special": true},
                       {"id": 6, "content": "<|0.20|>"}, {"id": 7, "content": "<think>"}],
      "model": {"merges": ["a b"], "vocab": {"caf": 0, "Ã": 1, "©": 2, "Ġmerges": 3, "Ċ": 4,
                                             "merges": 8, "Ń": 9}}})");
  EXPECT_EQ(files.text_of({7, 6, 0, 1, 2, 3, 4, 5, 99, 8, 1, 9}), "<think>café merges\nmergesí");
  EXPECT_EQ(files.text_of({0, 1, 3, -1}), "caf\uFFFD merges\uFFFD");
}

TEST(Detokeniser, ReadsSentencePieceWithItsBytes) {
  const TokenFolder files("tokenizer.json", R"({"decoder": {"type": "Metaspace"}, "model": {
      "vocab": [["</s>", 0], ["▁a", -1], ["b", -2], ["<0xC3>", 0], ["<0xA9>", 0], ["▁", 0]]}})");
  EXPECT_EQ(files.text_of({1, 2, 5, 3, 4, 1, 0}), "ab é a");
}

TEST(Detokeniser, ReadsWordPieces) {
  const TokenFolder files("tokenizer.json", R"({"decoder": {"type": "WordPiece"},
      "model": {"vocab": {"[CLS]": 0, "play": 1, "##ing": 2, ",": 3}}})");
  EXPECT_EQ(files.text_of({0, 1, 2, 3, 1}), "playing, play");
}

TEST(Detokeniser, KnowsABareVocabularyByItsTokens) {
  const TokenFolder letters("vocab.json", R"({"A": 0, "|": 1, "<unk>": 2, "[PAD]": 3})");
  EXPECT_EQ(letters.text_of({0, 1, 2, 0}), "A A");
  EXPECT_EQ(read_detokeniser(letters.model, {}).value().blank, 3);
  EXPECT_EQ(TokenFolder("vocab.json", R"({"|": 0, "Ġa": 1, "Ċ": 2})").text_of({0, 1}), "| a");
}

TEST(Detokeniser, IsAbsentWhereTheFileIsDamaged) {
  for (const char* text : {"", R"({"model": {"vocab": {"a": 1)", "[1]", "{\"a\": -1}", "7"}) {
    for (const char* name : {"tokenizer.json", "vocab.json"})
      EXPECT_FALSE(read_detokeniser(TokenFolder(name, text).model, {})) << text;
  }
}

TEST(TextRules, WhispersPromptLeavesTheLanguageOpenUnlessItIsSet) {
  const std::string keys = R"({"decoder_start_token_id": 1, "eos_token_id": [8, 9],
      "lang_to_id": {"<|en|>": 2, "<|fr|>": 3}, "task_to_id": {"translate": 4, "transcribe": 5},
      "no_timestamps_token_id": 6)";
  const auto rules = [&](const std::string& more) {
    return TokenFolder("generation_config.json", keys + more + "}").rules();
  };
  using Opening = std::vector<Tokens>;
  EXPECT_THAT(rules("").ends, ElementsAre(8, 9));
  EXPECT_EQ(rules("").opening, (Opening{{1}, {2, 3}, {5}, {6}}));
  EXPECT_EQ(rules(R"(, "language": "fr", "task": "translate")").opening,
            (Opening{{1}, {3}, {4}, {6}}));
  EXPECT_EQ(rules(R"(, "forced_decoder_ids": [[1, 2], [2, 5], [3, 6]])").opening,
            (Opening{{1}, {2}, {5}, {6}}));
}

TEST(PlainText, HasNoCaseOrPunctuationInAnyScript) {
  EXPECT_THAT(plain_words(" ¿ÉL  don’t — $5,\tПРИВЕТ! "),
              ElementsAre("él", "dont", "$5", "привет"));
  EXPECT_EQ(plain_words("ΟΔΟΣ"), plain_words("οδος"));
  EXPECT_THAT(plain_words("你好，GPU の😀。"), ElementsAre("你", "好", "gpu", "の", "😀"));
}

}  // namespace
}  // namespace ort_runner::test
