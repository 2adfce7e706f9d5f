#include "cli/case_list.hpp"

#include "experiment/tune_space.hpp"
#include "platform/system.hpp"
#include "spec/values.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::vector<LabelledCase> cases_of(std::vector<std::string> words) {
  words.insert(words.begin(), {"ort_runner", "compare"});
  return list_cases(parse_options(words));
}

TEST(CaseList, VariationsMultiplyAndOtherFlagsApplyToAll) {
  const auto cases = cases_of({"a/m.onnx", "b/m.onnx", "--vary", "threads=default,2",
                               "--vary=dim:seq=16, 64", "--seed", "7"});
  ASSERT_EQ(cases.size(), 8);
  EXPECT_EQ(cases[0].label, "a/m.onnx threads=default seq=16");
  EXPECT_EQ(cases[0].measured.session.threads, std::nullopt);
  EXPECT_EQ(cases[0].measured.model, "a/m.onnx");
  EXPECT_EQ(cases[7].measured.model, "b/m.onnx");
  EXPECT_EQ(cases[7].measured.session.threads, 2);
  EXPECT_EQ(cases[7].measured.inputs.dims.at("seq"), 64);
  EXPECT_EQ(cases[7].measured.inputs.seed, 7);
}

TEST(CaseList, WholeCasesAndSwitches) {
  const auto cases =
      cases_of({"m.onnx", "--threads", "1", "--case", "", "--case", "--threads 4 'my model.onnx'"});
  EXPECT_EQ(cases.at(0).label, "defaults");
  EXPECT_EQ(cases.at(0).measured.session.threads, 1);
  EXPECT_EQ(cases.at(1).measured.session.threads, 4);
  EXPECT_EQ(cases.at(1).measured.model, "my model.onnx");
  const auto switched = cases_of({"m.onnx", "--vary", "disable-cpu-arena=off,on"});
  EXPECT_FALSE(switched.at(0).measured.session.disable_cpu_arena);
  EXPECT_TRUE(switched.at(1).measured.session.disable_cpu_arena);
  EXPECT_EQ(cases_of({"m.onnx", "m.onnx"}).at(1).label, "m.onnx (2)");
}

TEST(CaseList, Mistakes) {
  const auto refusal = [](const std::vector<std::string>& words) {
    return error_of([&] { cases_of(words); });
  };
  EXPECT_THAT(refusal({"m.onnx"}), HasSubstr("two cases or more"));
  EXPECT_THAT(refusal({"m.onnx", "--vary", "thread=1,2"}), HasSubstr("Did you mean threads,"));
  EXPECT_THAT(refusal({"m.onnx", "--vary", "threads=1,x"}), HasSubstr("--threads x"));
  EXPECT_THAT(
      refusal({"m.onnx", "--vary", "seed=1,2,3,4,5,6,7,8,9", "--vary", "threads=1,2,3,4,5,6,7,8"}),
      HasSubstr("more than 64"));
  EXPECT_THAT(refusal({"--case", "'a", "--case", "b"}), HasSubstr("not closed"));
  EXPECT_THAT(refusal({"a", "b", "--margin", "0.05"}), HasSubstr("5% or 0.05%"));
}

TEST(CaseList, WordsSplitAsInAShell) {
  EXPECT_THAT(split_words(R"( a\"b "c 'd'" '$(e)\'  '' )"),
              ElementsAre("a\"b", "c 'd'", "$(e)\\", ""));
  const Words expected = kThisSystem.has_posix_shell ? Words{"a bc"} : Words{"a\\", "b\\c"};
  EXPECT_EQ(split_words(R"(a\ b\c)"), expected);
}

// Four little cores, three big ones and a prime one.
std::vector<CpuSet> phone_clusters() { return {{0, 1, 2, 3}, {4, 5, 6}, {7}}; }

TEST(Cpus, ByNumberOrByKind) {
  const auto clusters = phone_clusters();
  EXPECT_EQ(cpu_set_text(parse_cpus("big", clusters)), "4-7");
  EXPECT_EQ(cpu_set_text(parse_cpus("little", clusters)), "0-3");
  EXPECT_EQ(cpu_set_text(parse_cpus("7,0-1,3", clusters)), "0-1,3,7");
  EXPECT_THAT(error_of([&] { parse_cpus("8", clusters); }), HasSubstr("only the CPUs 0-7"));
  EXPECT_THAT(error_of([&] { parse_cpus("big", {{0, 1}}); }), HasSubstr("one kind"));
}

TEST(TuneSpace, CoversTheMachineAndSparesGivenFlags) {
  const auto tried = [](const std::set<std::string>& given) {
    std::vector<std::string> all;
    for (const SettingChange& change :
         changes_to_try({}, given, {8, phone_clusters(), {"nnapi"}}, Objective::kLatency)) {
      all.push_back(change.flags.front() + " " + change.flags.back());
    }
    return all;
  };
  EXPECT_THAT(tried({}), testing::IsSupersetOf({"--provider nnapi", "--threads 1", "--threads 4",
                                                "--cpus 7", "--cpus 4-7"}));
  EXPECT_THAT(tried({"--threads"}), testing::Each(Not(HasSubstr("--threads"))));
}

}  // namespace
}  // namespace ort_runner::test
