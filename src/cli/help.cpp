#include "cli/command_line.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kIntroduction =
    R"(Benchmarks an ONNX model on this device: latency, memory and a JSON report.

Usage: ort_runner [--model] MODEL [flags]
       ort_runner compare ...    which is faster? (compare --help)
       ort_runner accuracy ...   how much worse is it? (accuracy --help)
       ort_runner optimize MODEL hand back a faster model (optimize --help)
       ort_runner tune MODEL     find the best settings (tune --help)
       ort_runner suite FILE     many models from a TOML file (suite --help)
       ort_runner show REPORT    a saved report as text or a page (show --help)
       ort_runner history FOLDER when did it change, and why? (history --help)

Start with:
  ort_runner model.onnx
)";

constexpr std::string_view kCompareIntroduction =
    R"(Says which case is faster, and whether it is still right. The first is the
baseline. Flags outside --vary and --case apply to all cases.

Examples:
  ort_runner compare model.onnx model_int8.onnx --dim batch=1
  ort_runner compare model.onnx --vary threads=1,2,4 --vary dim:seq=16,256
  ort_runner compare model.onnx --case '--threads 4' --case '--provider webgpu'
  ort_runner compare model.onnx model_int8.onnx --profile
  ort_runner compare old.json new.json --fail-if-slower 5%
)";

constexpr std::string_view kAccuracyIntroduction =
    R"(Runs every case on your samples, and says how far its answers are from the
first one's, beside its speed and memory. Samples go one at a time, unless the
model fixes its batch or --dim sets it.

Examples:
  ort_runner accuracy model.onnx int8.onnx --data test.npz --labels labels
  ort_runner accuracy model.onnx int8.onnx --data samples/ --min-sqnr 20
  ort_runner accuracy model.onnx --vary provider=cpu,qnn --data test.npz
)";

constexpr std::string_view kTuneIntroduction =
    R"(Searches for the best session settings, and confirms them on fresh samples.
Flags that you give stay as they are.

Examples:
  ort_runner tune model.onnx --dim batch=1
  ort_runner tune model.onnx --objective memory --threads 2 --time-budget 20
)";

constexpr std::string_view kOptimizeIntroduction =
    R"(Writes the fastest model that stays within an accuracy budget on this device.
The budget is a drop of one point or, with no labels, 99% agreement. With no
--data, it makes only changes that keep the outputs.

Examples:
  ort_runner optimize model.onnx --data photos/ --labels labels.csv \
      --max-drop 1% --output fast.onnx
  ort_runner optimize exported/ --data texts.txt --objective memory --output a/
)";

constexpr std::string_view kSuiteIntroduction =
    R"(Measures each benchmark of a TOML file, and gives one table and one report.
A key is a flag's name, and paths start at the file. Gates are strict, and
--repeat is 10. A flag given here applies to all, and wins over the file.

  [defaults]
  threads = 2
  fail_if_slower = "10%"

  [[benchmark]]
  name = "encoder"
  model = "models/encoder.onnx"
  dim = { batch = 1, sequence = [16, 256] }
  max_p50 = "20ms"

Examples:
  ort_runner suite suite.toml --report main.json
  ort_runner suite suite.toml --baseline main.json --only 'enc*'
)";

constexpr std::string_view kShowIntroduction =
    R"(Renders a saved report of any kind. It measures nothing, and needs neither the
model nor a runtime. Several reports give one table.

Examples:
  ort_runner show reports/model-20260101T120000Z.json
  ort_runner show report.json --output-format html > report.html
  ort_runner show report.json --max-p99 20ms
  ort_runner show reports/*.json --output-format junit > junit.xml
)";

constexpr std::string_view kHistoryIntroduction =
    R"(Follows each benchmark on each device through saved reports. It marks lasting
changes, and says what else changed there: the model, the runtime, a setting or
the machine. It has the formats human, markdown, csv, html and json.

Examples:
  ort_runner history reports/
  ort_runner history reports/ --tag branch=main --output-format html > page.html
)";

constexpr std::string_view kExitCodes = R"(
Exit codes: 0 measured; 1 the run failed; 2 bad flags or files; 3 a gate was not
met; 128+n signal n.
)";

// By Group: the title, and the arguments of a plain run as an example.
constexpr auto kGroups = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Suite", ""},
    {"The written model", ""},
    {"Samples", ""},
    {"Comparing", ""},
    {"Model", "model.onnx --list-io"},
    {"Inputs", "model.onnx --dim batch=1 --dim sequence=16,64,256"},
    {"Your own data", "hf://Xenova/resnet-50 --data photos/"},
    {"Language, speech and streaming models", "exported-folder --prompt-tokens 32,512"},
    {"How long to measure", "model.onnx --precision 1% --repeat 5"},
    {"The way an app calls it", "model.onnx --rate 30 --duration 2min --cpus big"},
    {"Where the time goes", "model.onnx --profile"},
    {"Gates for CI (exit 3)", "model.onnx --max-p99 20ms --max-memory 64MiB"},
    {"Session (each stays at the runtime's own default unless given)",
     "model.onnx --threads 2 --intra-op-spinning off"},
    {"Runtime and provider", "model.onnx --provider xnnpack --ort-dylib ./libonnxruntime.so"},
    {"Engine", "model.onnx --engine python --python .venv/bin/python"},
    {"Output", "model.onnx --output-format html > report.html"},
});

}  // namespace

std::string help_text(Command command) {
  constexpr std::size_t kHelpColumn = 28;
  const std::map<Command, std::string_view> introductions{
      {kRun, kIntroduction},        {kCompare, kCompareIntroduction},
      {kTune, kTuneIntroduction},   {kAccuracy, kAccuracyIntroduction},
      {kSuite, kSuiteIntroduction}, {kHistory, kHistoryIntroduction},
      {kShow, kShowIntroduction},   {kOptimize, kOptimizeIntroduction}};
  std::string text(introductions.at(command));
  std::map<Group, std::string> lines;
  for (const Setting& row : settings_of(command)) {
    if (command == kOptimize && row.is_refused_by_tune) continue;
    std::string usage = fmt::format("  {} {}", row.flag, row.value);
    if (usage.size() >= kHelpColumn) lines[row.group] += std::exchange(usage, "") + '\n';
    lines[row.group] += wrap(fmt::format("{:{}}", usage, kHelpColumn), text_of(row).help);
  }
  for (const auto& [group, flags] : lines) {
    const auto& [title, example] = kGroups.at(static_cast<std::size_t>(group));
    text += fmt::format("\n{}:\n{}", title, flags);
    if (command == kRun) text += fmt::format("  $ ort_runner {}\n", example);
  }
  return text.append(kExitCodes);
}

}  // namespace ort_runner
