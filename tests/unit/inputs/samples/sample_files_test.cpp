#include "inputs/data/data_source.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "platform/file.hpp"
#include "spec/data_set_source.hpp"
#include "unit/inputs/samples/sample_data.hpp"

namespace ort_runner::test::given {
namespace {

std::string refusal(const SampleRequest& request) {
  return error_of([&] { open_samples(request); });
}

Words listed(const DataFolder& folder, const Words& names) {
  Words given;
  for (const std::string& name : names) given.push_back(folder.at(name));
  Words paths = data_paths(given);
  for (std::string& path : paths)
    path = std::filesystem::path(path).lexically_relative(folder.path()).generic_string();
  return paths;
}

TEST(DataPaths, AFolderGivesOneKindOfFileInNaturalOrder) {
  const DataFolder folder;
  for (const char* name :
       {"z/10.npz", "z/2.NPZ", "z/._2.npz", "z/labels.npy", "y/b10.npy", "y/b9.npy", "y/notes.txt",
        "one/input_0.pb", "one/other.npz", "t/test_data_set_10/input_0.pb",
        "t/test_data_set_9/input_0.pb", "t/test_data_set_old/input_0.pb", "t/other.npz"})
    folder.write(name, "");
  EXPECT_THAT(listed(folder, {"z", "y"}),
              ElementsAre("z/2.NPZ", "z/10.npz", "y/b9.npy", "y/b10.npy"));
  EXPECT_THAT(listed(folder, {"z/10.npz", "z/2.NPZ"}), ElementsAre("z/10.npz", "z/2.NPZ"));
  EXPECT_THAT(listed(folder, {"t", "one"}),
              ElementsAre("t/test_data_set_9", "t/test_data_set_10", "one"));
  EXPECT_THAT(error_of([&] { listed(folder, {"*.npz"}); }), HasSubstr("matches nothing"));
}

TEST(ArrayNames, OnlyTheFolderOfAZippedFolderIsDropped) {
  EXPECT_EQ(match_names({"my/in/a", "my/in/b"}, {"in/a"}),
            (KeyValues{{"in/a", "my/in/a"}, {"in/b", "my/in/b"}}));
  EXPECT_EQ(match_names({"my/a", "b"}, {"a"}), (KeyValues{{"my/a", "my/a"}, {"b", "b"}}));
}

TEST(ArrayNames, ASlipIsRefusedAndAnotherWordIsNot) {
  const auto is_refused = [](const char* array, const char* input) {
    return !error_of([&] { refuse_misspelt_arrays("d.npz", {array}, {input}); }).empty();
  };
  EXPECT_TRUE(is_refused("gian", "gain"));
  EXPECT_TRUE(is_refused("H0", "h0"));
  EXPECT_TRUE(is_refused("attention_masks", "attention_mask"));
  EXPECT_FALSE(is_refused("y", "b"));
  EXPECT_FALSE(is_refused("height", "weight"));
  EXPECT_FALSE(is_refused("labels", "label_embedding"));
}

TEST(SampleFiles, TheCutDecidesWhatASampleIs) {
  const DataFolder folder;
  SampleRequest request{.paths = {folder.npz("d.npz", {{"x", {3, 2}}, {"labels", {3}}})},
                        .inputs = {pairs("x")}};
  const auto rows = open_samples(request);
  ASSERT_EQ(rows->count, 3);
  EXPECT_THAT(rows->sample(2).at(0).tensor.shape(), ElementsAre(1, 2));
  EXPECT_THAT(numbers(rows->sample(2).at(0).tensor), ElementsAre(4, 5));
  EXPECT_THAT(numbers(rows->sample(0).at(0).tensor), ElementsAre(0, 1));
  EXPECT_THAT(rows->unused_arrays, ElementsAre("labels"));

  request.cut = FileCut::kWholeFiles;
  const auto whole = open_samples(request);
  ASSERT_EQ(whole->count, 1);
  EXPECT_THAT(whole->sample(0).at(0).tensor.shape(), ElementsAre(3, 2));
  EXPECT_THAT(numbers(whole->sample(0).at(0).tensor), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(whole->unused_arrays, ElementsAre("labels"));
}

TEST(SampleFiles, SamplesAndLabelsRunOnFromFileToFile) {
  const DataFolder folder;
  folder.npz("9.npz", {{"x", {2, 2}}, {"y", {2}, {7, 8}}});
  const std::string last = folder.npz("10.npz", {{"x", {2}, {5, 6}}, {"y", {}, {9}}, {"id", {}}});
  const auto samples = open_samples({{folder.path().string()}, "y", {pairs("x")}});
  ASSERT_EQ(samples->count, 3);
  EXPECT_THAT(numbers(samples->sample(2).at(0).tensor), ElementsAre(5, 6));
  EXPECT_THAT(numbers(samples->label(1)), ElementsAre(8));
  EXPECT_THAT(numbers(samples->label(2)), ElementsAre(9));
  EXPECT_EQ(samples->source_of(2), last);
  EXPECT_EQ(samples->labels_from, "the array 'y'");
  EXPECT_THAT(samples->unused_arrays, ElementsAre("id"));
}

TEST(SampleFiles, AFileOfLabelsAmongTheSamplesIsNoSample) {
  const DataFolder folder;
  folder.npy("a.npy", {"", {2}});
  folder.npy("z.npy", {"", {2}, {5, 6}});
  const std::string labels = folder.npy("labels.npy", {"", {2}, {3, 4}});
  const auto samples = open_samples({{folder.path().string()}, labels, {pairs("x")}});
  ASSERT_EQ(samples->count, 2);
  EXPECT_THAT(numbers(samples->sample(1).at(0).tensor), ElementsAre(5, 6));
  EXPECT_THAT(numbers(samples->label(1)), ElementsAre(4));
  EXPECT_THAT(refusal({{folder.npy("a.npy", {"", {3, 2}})}, labels, {pairs("x")}}),
              AllOf(HasSubstr("makes 2 labels"), HasSubstr("has 3 samples")));
}

TEST(SampleFiles, OnlySamplesMayHaveAnotherNameThanTheOnlyInput) {
  const DataFolder folder;
  SampleRequest request{.paths = {folder.npz("d.npz", {{"images", {3, 2}}, {"y", {3}}})},
                        .inputs = {pairs("x")}};
  EXPECT_EQ(open_samples(request)->inputs.at(0).first.reason,
            "read from d.npz, where it is the array 'images'");
  request.cut = FileCut::kWholeFiles;
  EXPECT_THAT(refusal(request), HasSubstr("no array for the input x; it holds images, y,"));
  EXPECT_THAT(refusal({{folder.npz("d.npz", {{"a", {3, 2}}, {"b", {3, 2}}})}, {}, {pairs("x")}}),
              HasSubstr("no array for the input x;"));
}

TEST(SampleFiles, AFlagGivesAnInputInPlaceOfTheFile) {
  const DataFolder folder;
  folder.pb("t/input_0.pb", {"", {1, 2}});
  folder.pb("t/input_1.pb", {"", {}, {1}});
  for (const std::string& path :
       {folder.at("t"), folder.npz("d.npz", {{"x", {1, 2}}, {"gain", {}, {1}}})}) {
    const auto samples = open_samples({.paths = {path},
                                       .inputs = {pairs("x"), tensor_input("gain", kFloat32, {})},
                                       .settings = {.values = {{"gain", "3"}}}});
    EXPECT_THAT(numbers(samples->sample(0).at(1).tensor), ElementsAre(3)) << path;
    EXPECT_TRUE(samples->inputs.at(1).is_shared);
  }
}

TEST(SampleFiles, TestDataGoesByNameAndElseByNumber) {
  const DataFolder folder;
  const SampleRequest request{.paths = {folder.path().string()},
                              .inputs = {pairs("a"), pairs("b")}};
  const auto first_input = [&] { return numbers(open_samples(request)->sample(0).at(0).tensor); };
  EXPECT_THAT(refusal(request), HasSubstr("has no .npz or .npy files"));
  folder.pb("input_0.pb", {"", {1, 2}, {1, 2}});
  EXPECT_THAT(refusal(request), HasSubstr("holds 1 file named input_N.pb"));
  folder.pb("input_1.pb", {"", {1, 2}, {3, 4}});
  EXPECT_THAT(first_input(), ElementsAre(1, 2));
  folder.pb("input_0.pb", {"b", {1, 2}, {1, 2}});
  EXPECT_THAT(refusal(request), HasSubstr("are both for the input 'b'"));
  folder.pb("input_1.pb", {"a", {1, 2}, {3, 4}});
  EXPECT_THAT(first_input(), ElementsAre(3, 4));
}

TEST(SampleFiles, EveryFileOfRowsHoldsTheSameInputs) {
  const DataFolder folder;
  ValueInfo bias = pairs("bias");
  bias.type.has_default = true;
  SampleRequest request{.paths = {folder.npz("1.npz", {{"x", {1, 2}}, {"bias", {1, 2}}}),
                                  folder.npz("2.npz", {{"x", {1, 2}}})},
                        .inputs = {pairs("x"), bias}};
  EXPECT_THAT(refusal(request), HasSubstr("2.npz' does not hold the same inputs"));
  request.cut = FileCut::kWholeFiles;
  EXPECT_EQ(open_samples(request)->sample(1).at(1).container, Container::kAbsent);
  folder.npz("2.npz", {{"x", {1, 2}}, {"bais", {1, 2}}});
  EXPECT_THAT(refusal(request), HasSubstr("array 'bais', which no input takes"));
}

TEST(SampleFiles, ASequenceIsItsNumberedArrays) {
  const DataFolder folder;
  const ValueInfo sequence{"s", {.kind = ValueKind::kSequence, .contained = {pairs("").type}}};
  SampleRequest request{.paths = {folder.npz("d.npz", {{"s/0", {1, 2}}, {"s/1", {2, 2}}})},
                        .inputs = {sequence}};
  EXPECT_THAT(refusal(request), HasSubstr("cannot be cut into samples"));
  request.cut = FileCut::kWholeFiles;
  EXPECT_THAT(open_samples(request)->sample(0).at(0).rest.at(0).shape(), ElementsAre(2, 2));
  for (const auto& [second, message] : std::vector<std::pair<Array, std::string>>{
           {{"s/2", {1, 2}}, "no array for the input s/1;"},
           {{"s/4000000000", {1, 2}}, "no array for the input s/1"},
           {{"s/1", {1, 3}}, "but [1, 3] in"},
           {{"s/1", {1, 2}, {}, kFloat64}, "differ in type"}}) {
    folder.npz("d.npz", {{"s/0", {1, 2}}, second});
    EXPECT_THAT(refusal(request), HasSubstr(message));
  }
}

TEST(SampleFiles, APlanNamesAndConvertsEachFile) {
  const DataFolder folder;
  folder.pb("t/input_0.pb", {"", {1, 2}});
  const Words paths{folder.npz("a.npz", {{"x", {2, 2}}}),
                    folder.npy("b.npy", {"", {1, 2}, {0.5, -2}, kFloat64}), folder.at("t")};
  std::vector<Warning> warnings;
  const InputPlan plan = plan_inputs({pairs("x")}, {.archives = paths}, 1 << 20, warnings);
  ASSERT_EQ(plan.set_count(), 3);
  for (std::size_t set = 0; set < 3; ++set) EXPECT_EQ(data_set_source(plan, set), paths[set]);
  EXPECT_THAT(elements<float>(make_inputs(plan.recipes(1)).at(0).tensor), ElementsAre(0.5, -2));
  EXPECT_THAT(plan.axis_sizes, IsEmpty());
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].message, HasSubstr("'x' from float64 to float32"));
}

TEST(SampleFiles, ADamagedArchiveIsRefusedOrGivesItsOwnValues) {
  const DataFolder folder;
  const std::string path = folder.npz("d.npz", {{"x", {3, 2}}, {"y", {3}, {7, 8, 9}}});
  const std::string whole = read_text(path).value();
  std::mt19937 random(5);
  int refused = 0;
  for (int i = 0; i < 600; ++i) {
    folder.write("d.npz", mutate(whole, random));
    Numbers read;
    try {
      const auto samples =
          open_samples({.paths = {path},
                        .inputs = {pairs("x")},
                        .cut = i % 2 == 0 ? FileCut::kRows : FileCut::kWholeFiles});
      for (std::size_t index = 0; index < samples->count; ++index)
        std::ranges::copy(numbers(samples->sample(index).at(0).tensor), std::back_inserter(read));
      ASSERT_THAT(read, ElementsAre(0, 1, 2, 3, 4, 5));
    } catch (const Error& error) {
      ASSERT_EQ(error.cause(), Cause::kBadInput);
      ASSERT_THAT(error.what(), HasSubstr("d.npz"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(SampleFiles, AFileThatIsCutShortWhileItIsReadIsAnError) {
  const DataFolder folder;
  const std::string path = folder.npy("d.npy", {"", {40'000, 2}});
  const auto samples = open_samples({{path}, {}, {pairs("x")}});
  std::error_code is_locked;
  std::filesystem::resize_file(path, 1000, is_locked);
  if (is_locked) GTEST_SKIP() << "this system does not let a mapped file shrink";
  EXPECT_THAT(error_of([&] { samples->sample(39'999); }), HasSubstr("changed or removed"));
}

TEST(GeneratedSamples, EachHasItsOwnSeed) {
  InputPlan plan{.inputs = {{{.name = "x", .type = kFloat32, .shape = {1, 2}, .seed = 7}}}};
  const auto samples = generated_samples(plan);
  EXPECT_EQ(samples->count, 20);
  plan.inputs[0].recipe.seed = 10;
  EXPECT_EQ(numbers(samples->sample(3).at(0).tensor),
            numbers(make_inputs(plan.recipes()).at(0).tensor));
  EXPECT_NE(numbers(samples->sample(3).at(0).tensor), numbers(samples->sample(4).at(0).tensor));
  plan.inputs[0].recipe.fill = Fill::kOnes;
  EXPECT_EQ(generated_samples(plan)->count, 1);
}

}  // namespace
}  // namespace ort_runner::test::given
