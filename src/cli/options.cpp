#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "cli/flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr double kPrecisionCapSeconds = 30;

void check_combinations(const Options& options, const Case& measured) {
  const InputSettings& inputs = measured.inputs;
  if (!inputs.dim_cycles.empty() && !inputs.archives.empty()) {
    throw bad_input(
        "--dim with several sizes needs generated inputs. To cycle through your own, "
        "give --inputs once for each file, and no --dim.");
  }
  if (!inputs.dim_cycles.empty() && measured.fix_dims) {
    throw bad_input(
        "--fix-dims optimises for one shape, and --dim gives several. Drop one of the "
        "two, or use `compare --vary dim:NAME=a,b` for a session each.");
  }
  const Schedule& schedule = measured.schedule;
  if (schedule.rate_hz && schedule.duration_s) {
    double shapes = 1;
    for (const auto& [name, sizes] : inputs.dim_cycles) shapes *= static_cast<double>(sizes.size());
    if (*schedule.rate_hz * *schedule.duration_s < shapes - 1e-9) {
      throw bad_input("at --rate {:g}, --duration must be {:g} seconds or more", *schedule.rate_hz,
                      shapes / *schedule.rate_hz);
    }
  }
  if (options.command != Command::kRun && measured.schedule.precision) {
    throw bad_input(
        "--precision is for a plain run. A comparison goes on until it is clear, or "
        "for its --time-budget.");
  }
}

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
      if (flag.names == "--model" || flag.names == "--report") model = &flag;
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
  if (first == "show") options.command = Command::kShow;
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
  options.measured.schedule.length_is_given =
      given.contains("--iterations") || given.contains("--duration");
  if (CompareSettings& settings = options.comparison; given.contains("--repeat")) {
    settings.most_rounds = static_cast<std::size_t>(options.measured.schedule.processes);
    settings.fewest_rounds = settings.most_rounds;
    settings.stops_when_clear = false;
  }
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
  check_combinations(options, measured);
  Schedule& schedule = measured.schedule;
  if (schedule.precision && !schedule.duration_s) schedule.duration_s = kPrecisionCapSeconds;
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
  if (options.command == Command::kRun || options.command == Command::kTune)
    options.measured = finished_case(options);
  return options;
}

}  // namespace ort_runner
