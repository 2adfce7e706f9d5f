#include "cli/suite/suite_file.hpp"

#include "cli/command_line.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

SuitePlan plan_of_text(const std::string& text, Words flags = {}) {
  const TemporaryFolder folder;
  flags.insert(flags.begin(), {"ort_runner", "suite"});
  return plan_suite(folder.write("suite.toml", text), parse_options(flags));
}

// Its keys start at line 3.
std::string one_benchmark(const std::string& keys) {
  return "[[benchmark]]\nmodel = 'm.onnx'\n" + keys + "\n";
}

Options options_of_text(const std::string& text, const Words& flags = {}) {
  return plan_of_text(text, flags).benchmarks.at(0).options;
}

TEST(SuiteFile, AGateThatNoBenchmarkTakesIsRefused) {
  const auto is_refused = testing::ThrowsMessage<Error>(HasSubstr("could never fail"));
  EXPECT_THAT([] { plan_of_text("[defaults]\nmin_sqnr = 20\n" + one_benchmark("")); }, is_refused);
  const std::string accuracy = one_benchmark("vary.threads = [1, 2]\ndata = 'd.npz'");
  EXPECT_THAT([&] { plan_of_text(accuracy, {"--fail-if-slower", "5%"}); }, is_refused);
}

TEST(SuiteFile, EachFormOfAValueGivesItsFlag) {
  const std::vector<std::pair<std::string, Words>> forms{
      {"max-p50 = '2ms'", {"--max-p50", "2ms"}},
      {"max_p50 = '2ms'", {"--max-p50", "2ms"}},
      {"duration = 0.5", {"--duration", "0.5"}},
      {"fix_dims = true", {"--fix-dims"}},
      {"fix_dims = false", {}},
      {"intra_op_spinning = false", {"--intra-op-spinning", "off"}},
      {"dims = { b = 1, a = [2, 3] }", {"--dim", "b=1", "--dim", "a=2,3"}},
      {"dim = 'b=1,a=2,3'", {"--dim", "b=1", "--dim", "a=2,3"}},
      {"dim = ['b=1', 'a=2']", {"--dim", "b=1", "--dim", "a=2"}},
      {"shape = { x = [1, 3], y = [] }", {"--shape", "x=1x3", "--shape", "y=scalar"}},
      {"session_config.a.b = true", {"--session-config", "a.b=1"}},
      {"session_config.a = 'default'", {"--session-config", "a=default"}},
      {"inputs = ['a.npz', 'b\\c.npz']", {"--inputs", "a.npz", "--inputs", "b/c.npz"}},
      {"vary = { threads = [1, 'default'], dim.n = [2, 4] }",
       {"--vary", "threads=1,default", "--vary", "dim:n=2,4"}},
      {"case = ['', { threads = 2, model = 'a b' }]",
       {"--case", "", "--case", "--threads 2 --model 'a b'"}}};
  for (const auto& [keys, expected] : forms) {
    const Words words = options_of_text(one_benchmark(keys)).command_line;
    EXPECT_EQ(Words(std::ranges::find(words, "m.onnx") + 1, std::ranges::find(words, "--repeat")),
              expected)
        << keys;
  }
}

TEST(SuiteFile, ABenchmarkOverridesTheDefaultsAndTheCommandLineBoth) {
  const std::string text =
      "[defaults]\nthreads = 1\nseed = 1\nwarmup = 9\nfix_dims = true\n"
      "dim = { a = 1, b = 1, c = 1, d = 1 }\n" +
      one_benchmark(
          "threads = 2\nseed = 2\nwarmup = 'default'\nfix_dims = false\n"
          "dim = { b = 2, c = 2, d = 'default' }");
  const Options options = options_of_text(text, {"--seed", "3", "--dim", "c=3"});
  const Case& measured = options.measured;
  EXPECT_EQ(measured.session.threads, 2);
  EXPECT_EQ(measured.inputs.seed, 3);
  EXPECT_EQ(measured.schedule.warmup, Schedule().warmup);
  EXPECT_FALSE(measured.fix_dims);
  EXPECT_EQ(measured.inputs.dims, (AxisSizes{{"a", 1}, {"b", 2}, {"c", 3}}));
  EXPECT_THAT(options.doubts, IsEmpty());
  EXPECT_TRUE(measured.limits.strict);
}

TEST(SuiteFile, ADefaultGoesOnlyToTheKindsThatTakeIt) {
  const SuitePlan plan = plan_of_text(
      "[defaults]\niterations = 7\nfail_if_slower = 5\nobjective = 'memory'\n" +
      one_benchmark("name = 'run'") + one_benchmark("data = 'd.npz'\nvary.threads = [1, 2]") +
      one_benchmark("name = 'own'\nvary.threads = [1, 2]\nfail_if_slower = 50"));
  const auto& all = plan.benchmarks;
  EXPECT_EQ(all[0].options.measured.schedule.iterations, 7);
  EXPECT_EQ(all[0].rule.fail_if_slower, 0.05);
  EXPECT_EQ(all[1].kind, Kind::kAccuracy);
  EXPECT_EQ(all[1].rule.fail_if_slower, std::nullopt);
  EXPECT_EQ(all[2].rule.fail_if_slower, 0.05);
  EXPECT_EQ(all[2].options.comparison.fail_if_slower, 0.5);
  ASSERT_EQ(plan.warnings.size(), 1);
  EXPECT_THAT(plan.warnings[0].message, HasSubstr("--objective has no effect"));
}

TEST(SuiteFile, AMistakeHasItsLineAndItsCure) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"thread = 2", "line 3: there is no key 'thread'. Did you mean 'threads'?"},
      {"nmae = 'a'", "Did you mean 'name'?"},
      {"\nmax_p50 = 20", "line 4: max_p50: "},
      {"max_p50 = 20ms", "need quotes"},
      {"threads = [1, 2]", "put them in 'vary'"},
      {"threads = true", "line 3: threads: expected N"},
      {"profile = 'yes'", "true or false"},
      {"dim = [\n'a=1',\n'b=x']", "line 5: dim: b=x"},
      {"case = ['', { thread = 1 }]", "line 3: there is no key 'thread'"},
      {"case = ['', '--thread 1']", "line 1: in 'm', there is no flag --thread"},
      {"fail_if_slower = 0.05", "write 5% or 0.05%"},
      {"max_drop = 1", R"(line 3: max-drop is for the kind "accuracy")"},
      {"kind = 'suite'", "run|compare|tune|accuracy"},
      {"kind = 'compare'", "two cases"},
      {"new_tokens = 4\nstream = true", "Leave out --stream"},
      {"report = 'r.json'", "on the command line"},
      {"max_p50 = '1s'\nmax-p50 = '2s'", "line 4: 'max-p50' is given twice"},
      {R"(inputs = "data\new.npz")", "Write it with /"},
      {R"(inputs = "data\x.npz")", "with / or in 'single quotes'"},
      {"name = \xE2\x80\x9Cx\xE2\x80\x9D", "straight quotes"},
      {"gr\xC3\xB6\xC3\x9F = 1", "line 3: this is not TOML"},
      {"[!]", "line 3: this is not TOML"},
      {R"(name = "a\u001b")", "one line of text"},
      {"[default]", "line 3: 'default' does not belong here"},
      {"[[benchmark]]", "line 3: this benchmark has no model"},
      {one_benchmark(""), "line 3: an earlier benchmark is called 'm' too"},
      {"name = 'a'\n[defaults]\nsave_inputs = 'x.npz'\n" + one_benchmark(""), "written twice"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(error_of([&] { plan_of_text(one_benchmark(mistake.first)); }),
                HasSubstr(mistake.second));
  }
}

TEST(SuiteFile, DamageGivesAnErrorAndNoCrash) {
  const std::string text = "[defaults] # \xC3\xA9\ndim = { a = [1, 2e0], 'b' = 0x2 }\n" +
                           one_benchmark("name = \"\"\"a\\\n \xC3\xA9\"\"\"\nprofile = true");
  EXPECT_EQ(plan_of_text(text).names, Words{"a\xC3\xA9"});
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string error = error_of([&] { plan_of_text(mutate(text, random)); });
    EXPECT_TRUE(error.empty() || contains(error, "suite.toml")) << error;
  }
}

TEST(SuiteFile, OnlyTakesANameAPartOrWildcards) {
  std::string text;
  for (const char* name : {"bert", "bert-int8", "albert"})
    text += one_benchmark(fmt::format("name = '{}'", name));
  const auto chosen = [&](const Words& flags) {
    Words names;
    for (const PlannedBenchmark& one : plan_of_text(text, flags).benchmarks)
      names.push_back(one.name);
    return names;
  };
  EXPECT_THAT(chosen({"--only", "bert"}), ElementsAre("bert"));
  EXPECT_THAT(chosen({"--only", "ber"}), ElementsAre("bert", "bert-int8", "albert"));
  EXPECT_THAT(chosen({"--only", "*bert"}), ElementsAre("bert", "albert"));
  EXPECT_THAT(chosen({"--only", "al*", "--only", "b*t?"}), ElementsAre("bert-int8", "albert"));
  EXPECT_THAT(error_of([&] { chosen({"--only", "bert", "--only", "gpt"}); }),
              HasSubstr("--only gpt: no benchmark"));
}

}  // namespace
}  // namespace ort_runner::test
