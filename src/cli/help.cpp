#include "cli/flags.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kIntroduction =
    R"(Benchmarks an ONNX model on this device: latency, memory and a JSON report.

Usage: ort_runner [--model] MODEL [flags]
       ort_runner compare ...    which is faster? (compare --help)
       ort_runner tune MODEL     find the best settings (tune --help)
       ort_runner show REPORT    a saved report as text or a page (show --help)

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

constexpr std::string_view kTuneIntroduction =
    R"(Searches for the best session settings, and confirms them on fresh samples.
Flags that you give stay as they are.

Examples:
  ort_runner tune model.onnx --dim batch=1
  ort_runner tune model.onnx --objective memory --threads 2 --time-budget 20
)";

constexpr std::string_view kShowIntroduction =
    R"(Renders a saved report of a run, a comparison or a tuning. It measures nothing,
and needs neither the model nor a runtime.

Examples:
  ort_runner show reports/model-20260101T120000Z.json
  ort_runner show report.json --output-format html > report.html
  ort_runner show report.json --max-p99 20ms
)";

constexpr std::string_view kExitCodes = R"(
Exit codes: 0 measured; 1 the run failed; 2 bad flags or files; 3 a gate was not
met; 128+n signal n.
)";

}  // namespace

std::string help_text(Command command) {
  constexpr std::size_t kHelpColumn = 28;
  constexpr std::array kIntroductions{kIntroduction, kCompareIntroduction, kTuneIntroduction,
                                      kShowIntroduction};
  std::string text(kIntroductions.at(static_cast<std::size_t>(command)));
  for (const FlagGroup& group : flag_groups(command)) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      std::string usage = fmt::format("  {} {}", flag.names, flag.value);
      if (usage.size() >= kHelpColumn) text += std::exchange(usage, "") + '\n';
      text += wrap(fmt::format("{:{}}", usage, kHelpColumn), flag.help);
    }
    if (command == Command::kRun && !group.example.empty()) {
      text += fmt::format("  $ ort_runner {}\n", group.example);
    }
  }
  return text.append(kExitCodes);
}

}  // namespace ort_runner
