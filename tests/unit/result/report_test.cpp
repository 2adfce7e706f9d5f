#include "analysis/run/run_result.hpp"
#include "experiment/profiling/trace.hpp"
#include "platform/file.hpp"
#include "render/console.hpp"
#include "render/render.hpp"
#include "result/json/json_text.hpp"
#include "result/json/result_json.hpp"
#include "result/output_folder.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

Result sample_report() {
  ProcessRecord process{.runtime = RuntimeInfo{.version = "1.30.0"},
                        .load = LoadResult{.load_ms = 1250, .session_threads = 4},
                        .warmup = {{30}, {10}}};
  for (int i = 0; i < 20; ++i) process.samples.push_back({1.0 + (i * 7 % 20)});
  Record record{.processes = {process}, .conditions = {.cpus = {0, 1, 2, 3}}};
  record.replan(
      [](Plan& plan) { plan.files.stages.back().model.file.path = "/models/net\x1b.onnx"; });
  record.replan([](Plan& plan) { plan.device.usable_cpus = 4; });
  Run run = run_of(record);
  run.memory = {.weights = {100U << 20U, 50U << 20U, 0U},
                .working_set = {1U << 19U, 1U << 19U},
                .peak_rss_bytes = 200U << 20U};
  run.memory.weights.total_bytes = run.memory.weights.pss_bytes;
  run.memory.working_set.total_bytes = run.memory.working_set.pss_bytes;
  return {.body = run};
}

TEST(RunText, ReadsExactlySo) {
  EXPECT_EQ(render(sample_report()),
            R"(With no inputs, p50 is 10.0 ms and p99 20.0 ms over 20 inferences on cpu.

run
  model        net\x1b.onnx
  runtime      ONNX Runtime 1.30.0
  provider     cpu
  threads      4 (runtime default)
  load time    1.25 s
  inputs       none

latency (ms, 20 iterations)
  note         Too few samples for p99 (needs 100), so the slowest sample is
               shown instead. Raise --iterations.
     p50     p90     p95     p99    mean  stddev     min     max
    10.0    18.0    19.0    20.0    10.5     5.9     1.0    20.0
  p50 interval 4.0 to 18.0 ms (95%); another process can differ by more
  warm-up      first 30.0 ms, mean 20.0 ms (2 iterations, excluded)
       1.0 - 1.6      #####                                1
       1.6 - 2.7      #####                                1
       2.7 - 4.5      #########                            2
       4.5 - 7.4      ##############                       3
       7.4 - 12.1     #######################              5
      12.1 - 20.0     #################################### 8

memory (MiB)
                   PSS  private dirty  peak
  weights        100.0           50.0
  working set      0.5            0.5   n/a
  inputs           n/a
  while loading                         n/a
  peak RSS     200.0 (the whole process, runtime and inputs included)

conditions
  CPUs         4 usable CPUs (0-3)
  unknown      governor, frequency, temperature, battery, other load

)");
}

TEST(RunReport, AReadingThatWasNotTakenIsNullWithAReason) {
  Record record;
  record.add({.failure = Failure{Phase::kLoad}});
  const Result result{.body = run_of(record)};
  const Json report = Json::parse(json_text(result));
  EXPECT_EQ(report.at("status"), "failed");
  EXPECT_TRUE(report.at("latency").at("p50_ms").is_null());
  EXPECT_EQ(report.at("unavailable").at("memory.weights.pss_bytes"),
            "the run ended in the phase 'load'");
  EXPECT_EQ(render(result, {.is_live = true}), "The run ended before anything was measured.\n\n");
}

TEST(JsonText, KeepsNumbersOnOneLineAndSurvivesAnyBytes) {
  EXPECT_EQ(
      indented_text({{"a\xff", {1, 2.5}}, {"b", Json::array({"\x1b"})}, {"c", Json::object()}}),
      "{\n  \"a\\ufffd\": [1,2.5],\n  \"b\": [\n    \"\\u001b\"\n  ],\n  \"c\": {}\n}\n");
}

TEST(OutputFolder, NeverReplacesAReport) {
  const TemporaryFolder root;
  const OutputFolder folder(root.path().string(), false);
  const auto first = folder.save_report("m", "one");
  const auto second = folder.save_report("m", "two");
  EXPECT_EQ(second.filename(), "m-2.json");
  EXPECT_EQ(read_text(first), "one");
  EXPECT_EQ(read_text(second), "two");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(first.parent_path()), {}), 2);
}

TEST(OutputFolder, AFileCalledModelGoesByItsFolder) {
  const std::map<std::string, std::string> names{
      {"/a/bert/model.onnx", "bert"},
      {"/a/bert/onnx/../onnx/Model.ort", "bert"},
      {"/served/bert/3/model.onnx", "bert"},
      {"/hub/models--org--bert-base/snapshots/9f4b/onnx/model.onnx", "bert-base"},
      {"/hub/models--org--painter/snapshots/9f4b/unet/model.onnx", "unet"},
      {"/a/bert/model_int8.onnx", "model_int8"},
      {"/models/model.onnx", "model"}};
  for (const auto& [path, name] : names)
    EXPECT_EQ(report_stem(path, {}), name + "-19700101T000000Z");
}

TEST(OutputFolder, NamesFitAnyFileSystem) {
  EXPECT_EQ(report_stem("/a/b c.v2.onnx", {}), "b c.v2-19700101T000000Z");
  EXPECT_EQ(report_stem(".a\nb.onnx", {}), "_a_b-19700101T000000Z");
  std::string long_name;
  for (int i = 0; i < 80; ++i) long_name += "模";
  EXPECT_EQ(report_stem(long_name, {}), long_name.substr(0, 159) + "-19700101T000000Z");
}

TEST(Console, LinesComeEveryTenPercent) {
  std::string text;
  Console console(ProgressMode::kLines, [&](std::string_view more) { text += more; });
  console.waiting("loading", 0.5);
  console.waiting("loading", 1);
  console.waiting("loading", 2);
  for (const double fraction : {0.05, 0.25, 0.26}) console.advance("measuring", fraction, 10);
  EXPECT_EQ(text, "loading... 1 s\nmeasuring 10%\nmeasuring 20%, 30 s left\n");
}

TEST(Console, AMessageFirstErasesTheBar) {
  std::string text;
  Console console(ProgressMode::kBar, [&](std::string_view more) { text += more; });
  console.advance("m", 0.5, 4);
  console.message("runtime", "\x1b");
  const std::string bar = "m [############............]  50%, 4 s left";
  EXPECT_EQ(text, "\r" + bar + "\r" + std::string(bar.size(), ' ') + "\rruntime: \\x1b\n");
}

TEST(Trace, NamesAreEscaped) {
  const TemporaryFolder folder;
  const std::string path = folder.write(
      "t.json", "[\n{\"name\" :\"a\"b\\\nc\",\"args\" : {\"op_name\" : \"Relu\"}}\n]\n");
  read_trace(path, [](std::size_t) { return true; });
  EXPECT_EQ(Json::parse(read_text(path).value()).at(0).at("name"), "a\"b\\\nc");
  EXPECT_THAT(error_of([&] { read_trace(folder.write("cut.json", "[\n{"), nullptr); }),
              HasSubstr("whole trace"));
}

}  // namespace
}  // namespace ort_runner::test
