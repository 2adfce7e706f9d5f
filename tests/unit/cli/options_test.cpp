#include "cli/command_line.hpp"

#include "core/text.hpp"
#include "spec/values.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

Case case_of(std::vector<std::string> words) {
  words.insert(words.begin(), "ort_runner");
  return parse_options(words).measured;
}

std::string refusal(const std::vector<std::string>& words) {
  return error_of([&] { case_of(words); });
}

TEST(Options, ThePathMayStandAnywhere) {
  EXPECT_EQ(case_of({"--dim", "a=1", "m.onnx", "--dim=b=c=02"}).model, "m.onnx");
  EXPECT_EQ(case_of({"--dim", "a=1", "m.onnx", "--dim=b=c=010"}).inputs.dims,
            (AxisSizes{{"a", 1}, {"b=c", 10}}));
  EXPECT_EQ(case_of({"--model", "[a,b].onnx"}).model, "[a,b].onnx");
  EXPECT_EQ(case_of({"--", "-m.onnx"}).model, "-m.onnx");
}

TEST(Options, TheLastValueWins) {
  EXPECT_EQ(case_of({"m", "--threads", "2", "--threads", "4"}).session.threads, 4);
  EXPECT_EQ(case_of({"m"}).session.threads, std::nullopt);
}

TEST(Options, ADurationReplacesOnlyTheDefaultCount) {
  EXPECT_EQ(case_of({"m", "--duration", "2"}).schedule.iterations, std::nullopt);
  EXPECT_EQ(case_of({"m", "--iterations", "5", "--duration", "2"}).schedule.iterations, 5);
}

TEST(Options, MistakesNameTheFlag) {
  EXPECT_THAT(refusal({}), HasSubstr("no model"));
  EXPECT_THAT(refusal({"my", "model.onnx"}), HasSubstr("Quote a path that has spaces"));
  EXPECT_THAT(refusal({"m", "--iteratons", "5"}), HasSubstr("Did you mean --iterations?"));
  EXPECT_THAT(refusal({"m", "--threads"}), HasSubstr("--threads"));
  EXPECT_THAT(refusal({"m", "--provider", "gpu"}), HasSubstr("webgpu"));
  EXPECT_THAT(refusal({"m", "--provider-option", "a=b"}), HasSubstr("--provider"));
  EXPECT_THAT(refusal({"m", "--profile=no"}), HasSubstr("profile"));
  for (const char* count :
       {"0", "-1", "1,000", "1e3", "2.5", "", "10000001", "99999999999999999999"}) {
    EXPECT_THAT(refusal({"m", "--iterations", count}), HasSubstr("from 1 to 10000000")) << count;
  }
}

Case typed_case(std::string_view line) {
  const auto words = split(line, ' ');
  return case_of({words.begin(), words.end()});
}

TEST(Options, SizesAsPeopleTypeThem) {
  for (const char* line :
       {"m --dim a=1,b=2", "--dim a=1, b=2 m", "--dim a=1 b=2 m", "--dim=a=1,b=2 m",
        "--dim a = 1 --dim b =2 m", "--dim a= 1, b = 2 m", "m --dim = a=1,b=2"}) {
    EXPECT_EQ(typed_case(line).inputs.dims, (AxisSizes{{"a", 1}, {"b", 2}})) << line;
    EXPECT_EQ(typed_case(line).model, "m") << line;
  }
  const InputSettings inputs =
      case_of({"m", "--dim", " a = 1, 8 , Max(1,n)=3,2*b=4", "--shape", "x=[1, 3],0=2x2"}).inputs;
  EXPECT_EQ(inputs.dims, (AxisSizes{{"a", 1}, {"Max(1,n)", 3}, {"2*b", 4}}));
  EXPECT_EQ(inputs.dim_cycles, (AxisCycles{{"a", {1, 8}}}));
  EXPECT_EQ(inputs.shapes, (Shapes{{"x", {1, 3}}, {"0", {2, 2}}}));
}

TEST(Options, OnlyTextKeepsItsBlanks) {
  const Case given = case_of({"--value", "a= x", "--value", "b = x", "--value", "c=", "m",
                              "--input", "d= f.npy", "--session-config", "k", "=", "1"});
  EXPECT_EQ(given.inputs.values, (KeyValues{{"a", " x"}, {"b", "x"}, {"c", ""}}));
  EXPECT_EQ(given.inputs.files, (KeyValues{{"d", "f.npy"}}));
  EXPECT_EQ(given.session.session_config, (KeyValues{{"k", "1"}}));
  EXPECT_EQ(case_of({"--model=-m.onnx"}).model, "-m.onnx");
}

TEST(Options, OnlyTheFilesOfOneFlagAreSorted) {
  EXPECT_THAT(typed_case("--inputs z.npz --inputs 1.npz 10.npz 2.npz m").inputs.archives,
              ElementsAre("z.npz", "1.npz", "2.npz", "10.npz"));
  EXPECT_THAT(refusal({"m", "a.npz"}), HasSubstr("right after --inputs"));
}

TEST(Options, AFlagIsSuggestedOnlyIfItIsClose) {
  const std::map<std::string, std::string> meant{{"--dmi", "--dim"},
                                                 {"--iters", "--iterations"},
                                                 {"--num_threads", "--threads"},
                                                 {"--format", "--output-format"},
                                                 {"--warmups", "--warmup"},
                                                 {"-threads", "--threads"}};
  for (const auto& [typed, flag] : meant) {
    EXPECT_THAT(refusal({"m", typed}), HasSubstr("Did you mean " + flag + "?"));
  }
  for (const char* typed : {"--batch", "--gpu", "--verbose", "--runs", "--json", "-x", "--fp16"}) {
    EXPECT_THAT(refusal({"m", typed}), testing::Not(HasSubstr("Did you mean")));
  }
  EXPECT_THAT(refusal({"m", "--vary", "a=1,2"}), HasSubstr("it is for `ort_runner compare`"));
}

TEST(Values, ShapesAsPeopleWriteThem) {
  for (const char* text :
       {"1x3x224", "1X3X224", "1,3,224", "[1, 3, 224]", "(1, 3, 224)", "1×3×224"}) {
    EXPECT_THAT(parse_shape(text), ElementsAre(1, 3, 224)) << text;
  }
  EXPECT_THAT(parse_shape("(5,)"), ElementsAre(5));
  EXPECT_THAT(parse_shape("scalar"), IsEmpty());
  for (const char* text : {"1x", "1x-1", "axb", "1 3"}) {
    EXPECT_THROW(parse_shape(text), Error) << text;
  }
}

TEST(Values, Seconds) {
  EXPECT_EQ(parse_seconds("2.5"), 2.5);
  EXPECT_EQ(parse_seconds("500ms"), 0.5);
  EXPECT_EQ(parse_seconds("3 min"), 180);
  for (const char* text : {"", "s", "-1", "1,5", "nan", "inf", "1e99"}) {
    EXPECT_THROW(parse_seconds(text), Error) << text;
  }
}

TEST(Help, FitsATerminal) {
  const std::string help = help_text();
  EXPECT_THAT(help, HasSubstr("--iterations N"));
  for (const std::string_view line : split(help, '\n')) EXPECT_LE(line.size(), 80) << line;
}

}  // namespace
}  // namespace ort_runner::test
