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

Examples:
  ort_runner model.onnx --list-io
  ort_runner model.onnx --dim batch=1 --dim sequence=128
  ort_runner model.onnx --inputs sample.npz --threads 2 --duration 10
  ort_runner --info
)";

constexpr std::string_view kExitCodes = R"(
Exit codes: 0 measured; 1 the run failed; 2 bad flags or files; 128+n signal n.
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

void check_together(const Options& options) {
  const Case& measured = options.measured;
  if (measured.model.empty() &&
      (options.action == Action::kRun || options.action == Action::kListIo)) {
    throw bad_input("no model was given. Run `ort_runner model.onnx`, or see --help.");
  }
  const SessionSettings& session = measured.session;
  if (session.provider == "cpu" &&
      (session.provider_library || !session.provider_options.empty())) {
    throw bad_input(
        "--provider-library and --provider-option do not apply to the CPU. Name their "
        "provider with --provider.");
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& command_line) {
  Options options{.command_line = command_line};
  const auto groups = flag_groups();
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) add_flag(flag, options, app);
  }
  try {
    app.parse(std::vector(command_line.rbegin(), std::prev(command_line.rend())));
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}. See --help.", error.what());
  }
  read_leftovers(app, groups, options);
  Schedule& schedule = options.measured.schedule;
  if (schedule.duration_s && app.count("--iterations") == 0) schedule.iterations.reset();
  check_together(options);
  return options;
}

std::string help_text() {
  constexpr std::size_t kHelpColumn = 28;
  std::string text(kIntroduction);
  for (const FlagGroup& group : flag_groups()) {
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
