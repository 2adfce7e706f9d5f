#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "cli/flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/text_block.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kIntroduction =
    R"(Benchmarks an ONNX model on this device: latency, memory and a JSON report.

Usage: ort_runner [--model] MODEL [flags]
       ort_runner compare ...    which is faster? (compare --help)
       ort_runner tune MODEL     find the best settings (tune --help)

Examples:
  ort_runner model.onnx --list-io
  ort_runner model.onnx --dim batch=1 --dim sequence=128
  ort_runner model.onnx --inputs sample.npz --threads 2 --duration 10
  ort_runner --info
)";

constexpr std::string_view kCompareIntroduction =
    R"(Says which case is faster, and whether it is still right. The first is the
baseline. Flags outside --vary and --case apply to all cases.

Examples:
  ort_runner compare model.onnx model_int8.onnx --dim batch=1
  ort_runner compare model.onnx --vary threads=1,2,4 --vary dim:seq=16,256
  ort_runner compare model.onnx --case '--threads 4' --case '--provider webgpu'
  ort_runner compare old.json new.json --fail-if-slower 5%
)";

constexpr std::string_view kTuneIntroduction =
    R"(Searches for the best session settings, and confirms them on fresh samples.
Flags that you give stay as they are.

Examples:
  ort_runner tune model.onnx --dim batch=1
  ort_runner tune model.onnx --objective memory --threads 2 --time-budget 20
)";

constexpr std::string_view kExitCodes = R"(
Exit codes: 0 measured; 1 the run failed; 2 bad flags or files; 3 a gate was not
met; 128+n signal n.
)";

// `name` is how errors refer to the flag.
std::function<void(const std::string&)> applier(const Flag& flag, std::string name,
                                                Options& options) {
  return [&flag, &options, name = std::move(name)](const std::string& value) {
    try {
      flag.apply(options, value);
    } catch (const Error& error) {
      throw bad_input("{} {}: {}", name, shell_word(value), error.what());
    }
  };
}

void add_flag(const Flag& flag, Options& options, CLI::App& app) {
  if (flag.value.empty()) {
    app.add_flag_callback(flag.names, [&] { flag.apply(options, ""); })->disable_flag_override();
    return;
  }
  // Applied as they come, so that a flag can repeat and the last value wins.
  app.add_option_function<std::string>(flag.names, applier(flag, flag.names, options))
      ->trigger_on_parse();
}

// What CLI11 leaves over is the bare model path, or a mistake.
void read_leftovers(const CLI::App& app, const std::vector<FlagGroup>& groups, Options& options) {
  std::vector<std::string> names;
  const Flag* model = nullptr;
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      names.emplace_back(split(flag.names, ',').back());
      if (flag.names == "--model") model = &flag;
    }
  }
  bool flags_have_ended = false;
  for (const std::string& word : app.remaining()) {
    if (word == "--" && !flags_have_ended) {
      flags_have_ended = true;
    } else if (word.starts_with('-') && !flags_have_ended) {
      const std::string_view name = split(word, '=').front();
      throw bad_input("there is no flag {}. Did you mean {}? See --help.", name,
                      nearest_name(name, names).value_or(""));
    } else {
      applier(*model, "the argument", options)(word);
    }
  }
}

}  // namespace

Options parse_flags(const std::vector<std::string>& command_line) {
  Options options{.command_line = command_line};
  const std::string_view first = command_line.size() > 1 ? command_line[1] : std::string_view();
  if (first == "compare") options.command = Command::kCompare;
  if (first == "tune") options.command = Command::kTune;
  const std::ptrdiff_t before_flags = options.command == Command::kRun ? 1 : 2;
  const auto groups = flag_groups(options.command);
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) add_flag(flag, options, app);
  }
  try {
    app.parse(std::vector(command_line.rbegin(), command_line.rend() - before_flags));
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}. See --help.", error.what());
  }
  read_leftovers(app, groups, options);
  // Bare paths were read last, but the baseline is the model that was named first.
  std::ranges::stable_sort(options.models, {}, [&](const std::string& model) {
    return std::ranges::find_if(command_line, [&](const std::string& word) {
      return word == model || word == "--model=" + model;
    });
  });
  for (const CLI::Option* option : app.parse_order()) {
    options.given_flags.insert(option->get_name());
  }
  const auto& given = options.given_flags;
  options.comparison.length_is_given =
      given.contains("--iterations") || given.contains("--duration");
  if (given.contains("--repeat")) options.comparison.rounds = options.measured.schedule.processes;
  return options;
}

Case finished_case(const Options& options) {
  Case measured = options.measured;
  if (measured.model.empty() &&
      (options.action == Action::kRun || options.action == Action::kListIo)) {
    throw bad_input("no model was given. Run `ort_runner model.onnx`, or see --help.");
  }
  SessionSettings& session = measured.session;
  if (session.provider == "cpu" &&
      (session.provider_library || !session.provider_options.empty())) {
    // In a comparison they are meant for the cases that have another provider.
    if (options.command == Command::kRun) {
      throw bad_input(
          "--provider-library and --provider-option do not apply to the CPU. Name their "
          "provider with --provider.");
    }
    session.provider_library.reset();
    session.provider_options.clear();
  }
  Schedule& schedule = measured.schedule;
  if (schedule.duration_s && !options.given_flags.contains("--iterations")) {
    schedule.iterations.reset();
  }
  if (schedule.iterations.value_or(0) * schedule.processes > kMaxIterations) {
    throw bad_input("--iterations times --repeat may be {} at most", kMaxIterations);
  }
  // Left to itself, the runtime would start a thread for every core, and pin it there.
  if (!measured.runtime.cpus.empty() && session.threads.value_or(0) == 0) {
    session.threads = std::ssize(measured.runtime.cpus);
  }
  return measured;
}

Options parse_options(const std::vector<std::string>& command_line) {
  Options options = parse_flags(command_line);
  // A comparison's cases may each bring their own model.
  if (options.command != Command::kCompare) options.measured = finished_case(options);
  return options;
}

std::string help_text(Command command) {
  constexpr std::size_t kHelpColumn = 28;
  constexpr std::array kIntroductions{kIntroduction, kCompareIntroduction, kTuneIntroduction};
  std::string text(kIntroductions.at(static_cast<std::size_t>(command)));
  for (const FlagGroup& group : flag_groups(command)) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      std::string usage = fmt::format("  {} {}", flag.names, flag.value);
      if (usage.size() >= kHelpColumn) text += std::exchange(usage, "") + '\n';
      text += wrap(fmt::format("{:{}}", usage, kHelpColumn), flag.help);
    }
  }
  return text.append(kExitCodes);
}

}  // namespace ort_runner
