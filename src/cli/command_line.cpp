#include "cli/command_line.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/host/host.hpp"
#include "cli/loose_words.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "spec/hub_name.hpp"
#include "spec/values.hpp"

namespace ort_runner {
namespace {

constexpr double kPrecisionCapSeconds = 30;

void check_loop_flags(const Options& options, const Case& measured) {
  const LoopSettings& loop = measured.loop;
  const auto refuse = [](bool is_wrong, std::string_view message) {
    if (is_wrong) throw bad_input("{}", message);
  };
  refuse(loop.generate && loop.stream,
         "--generate and --stream are two kinds of loop. Use --generate for a model that takes "
         "tokens, and --stream for any other.");
  for (const char* flag :
       {"--prompt-tokens", "--new-tokens", "--cache", "--max-first-token", "--min-tokens-per-s"}) {
    refuse((loop.stream || loop.single_call) && options.given_flags.contains(flag),
           fmt::format("{} is about a generation. Leave out {}.", flag,
                       loop.stream ? "--stream" : "--single-call"));
  }
  refuse(loop.single_call && loop.is_loop(),
         "--single-call asks for one call, but --generate and --stream ask for a loop. Give one of "
         "them.");
  refuse(!loop.is_loop() && !loop.states.empty() && !options.list_io,
         "--state feeds an output back only in a loop. Add --stream or --generate.");
  refuse(loop.is_loop() && measured.schedule.callers > 1,
         "a loop cannot make calls side by side, since each needs the state that the one before it "
         "left. Leave out --concurrency.");
  refuse(loop.is_loop() && measured.io_binding,
         "a loop passes its state on without a copy already. Leave out --io-binding.");
  refuse(loop.generate && measured.fix_dims,
         "a generation's sizes change with each step. Leave out --fix-dims.");
  refuse(measured.save_stream_outputs && !loop.stream,
         "--save-stream-outputs saves the calls of a stream. Add --stream, or use --save-outputs "
         "for a single call.");
  refuse(loop.paced && measured.schedule.rate_hz,
         "--paced sets the rate itself. Leave out --rate.");
  refuse(loop.chunk_ms && !measured.inputs.dim_cycles.empty(),
         "--chunk gives one length of media, but --dim gives several sizes. Measure each size "
         "with its own --chunk.");
  refuse(measured.limits.tokens_per_s && loop.new_tokens == 1,
         "--min-tokens-per-s is about the tokens after the first. Raise --new-tokens.");
}

void check_combinations(const Options& options, const Case& measured) {
  check_loop_flags(options, measured);
  const InputSettings& inputs = measured.inputs;
  if (!inputs.dim_cycles.empty() && !inputs.data.empty() && options.command != kAccuracy)
    throw bad_input("--dim with several sizes needs generated inputs. With --data, give it one.");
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
  if (measured.limits.missed && !schedule.rate_hz && !measured.loop.paced) {
    throw bad_input(
        "--max-missed needs deadlines. Set the pace of the calls with --rate or --paced.");
  }
  if (options.command != kRun && measured.schedule.precision) {
    throw bad_input(
        "--precision is for a plain run. A comparison goes on until it is clear, or "
        "for its --time-budget.");
  }
}

// A second --dim for an axis replaces the first, though the user may have meant to add a size.
void doubt_repeated_dim(const InputSettings& before, const std::string& axis, Options& options) {
  const auto sizes_in = [&](const InputSettings& inputs) {
    const auto cycle = inputs.dim_cycles.find(axis);
    const Shape sizes =
        cycle == inputs.dim_cycles.end() ? Shape{inputs.dims.at(axis)} : cycle->second;
    return fmt::format("{}", fmt::join(sizes, ","));
  };
  const std::string earlier = sizes_in(before);
  const std::string later = sizes_in(options.measured.inputs);
  if (earlier == later) return;
  options.doubts.push_back(
      fmt::format("--dim sets {} twice, so {} replaces {}. To measure them all, write --dim {}",
                  axis, later, earlier, shell_word(fmt::format("{}={},{}", axis, earlier, later))));
}

// Under ort_device, the path in it becomes that of the device's copy.
std::string with_place(const Setting& row, const std::string& entry, const Options& options) {
  const bool has_path = row.file != FileRole::kNone && row.file != FileRole::kCase &&
                        row.file != FileRole::kVariation && row.file != FileRole::kForHelper;
  if (row.file == FileRole::kModel && is_hub_name(entry)) {
    parse_hub_name(entry);
    return entry;
  }
  if (options.host == nullptr || !has_path) return entry;
  const auto place = [&](std::string_view path) {
    return path.empty() ? "" : options.host->place_of(row, std::string(path), options.is_in_suite);
  };
  if (row.file != FileRole::kNamedRead) return place(entry);
  const auto [name, path] = parse_key_value(entry);
  return name + "=" + place(trim(path));
}

void apply_entry(const Setting& row, const std::string& entry, Options& options) {
  const bool is_dim = row.flag == "--dim";
  const InputSettings before = is_dim ? options.measured.inputs : InputSettings();
  apply_setting(row, with_place(row, entry, options), options);
  const std::string key =
      is_dim ? parse_named(entry).first : std::string(trim(split(entry, '=').front()));
  options.given_flags.insert(row.flag);
  const bool is_new = options.given_flags.insert(fmt::format("{} {}", row.flag, key)).second;
  if (is_dim && !is_new) doubt_repeated_dim(before, key, options);
}

// `name` is how errors refer to the flag.
void apply(const Setting& row, std::string_view name, const std::string& value, Options& options) {
  try {
    for (const std::string& entry : row.takes_several ? split_entries(value) : Words{value}) {
      apply_entry(row, entry, options);
      options.typed.emplace_back(row.flag, entry);
    }
    if (options.command == kRun && options.models.size() > 1) {
      throw bad_input(
          "the model is already '{}'. Quote a path that has spaces. To measure several models, "
          "use `ort_runner compare`.",
          as_typed(options.models.front(), options));
    }
  } catch (const Error& error) {
    throw bad_input("{} {}: {}", name, shell_word(value), error.what());
  }
}

Error unknown_flag_error(std::string_view flag, const Words& known) {
  for (const auto& [command, name] : {std::pair(kRun, "a plain run"),
                                      {kCompare, "`ort_runner compare`"},
                                      {kTune, "`ort_runner tune`"},
                                      {kAccuracy, "`ort_runner accuracy`"},
                                      {kOptimize, "`ort_runner optimize`"},
                                      {kSuite, "`ort_runner suite`"}}) {
    if (std::ranges::count(settings_of(command), flag, &Setting::flag) > 0) {
      return bad_input("there is no flag {} here: it is for {}. See --help.", flag, name);
    }
  }
  const auto meant = close_name(flag, known);
  return bad_input("there is no flag {}. {}See --help.", flag,
                   meant ? fmt::format("Did you mean {}? ", *meant) : "");
}

// What CLI11 leaves over is a bare path, or a mistake.
void read_leftovers(const Words& words, const std::vector<Setting>& rows, Options& options) {
  Words names;
  for (const Setting& row : rows) names.emplace_back(split(row.flag, ',').back());
  const char* bare_flag = options.command == kShow ? "--report" : "--model";
  if (options.command == kSuite) bare_flag = "--suite";
  if (options.command == kHistory) bare_flag = "--from";
  const auto bare = std::ranges::find(rows, bare_flag, &Setting::flag);
  bool flags_have_ended = false;
  for (const std::string& word : words) {
    if (word == "--" && !flags_have_ended) {
      flags_have_ended = true;
    } else if (word.starts_with('-') && !flags_have_ended) {
      throw unknown_flag_error(split(word, '=').front(), names);
    } else if (bare->flag == "--model" && lower_case(word).ends_with(".npz")) {
      throw bad_input("'{}' holds data, not a model. Put it right after {}.", word,
                      (options.command & (kAccuracy | kOptimize)) != 0 ? "--data" : "--inputs");
    } else {
      apply(*bare, "the argument", word, options);
    }
  }
}

}  // namespace

std::string as_typed(const std::string& model, const Options& options) {
  return options.host != nullptr ? options.host->spelling_of(model) : model;
}

void read_words(const Words& words, Options& options) {
  const std::vector<Setting> rows = settings_of(options.command);
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.allow_windows_style_options(false);  // a path may start with a slash there too
  for (const Setting& row : rows) {
    const auto take = [&](const std::string& value) { apply(row, row.flag, value, options); };
    if (row.value.empty()) {
      app.add_flag_callback(row.flag, [take] { take(""); })
          ->disable_flag_override()
          ->trigger_on_parse();
    } else {
      // Applied as they come, so that a flag can repeat and the last value wins.
      app.add_option_function<std::string>(row.flag, take)->trigger_on_parse();
    }
  }
  const Words regrouped = regroup_words(words, rows);
  try {
    app.parse(Words(regrouped.rbegin(), regrouped.rend()));
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}. See --help.", error.what());
  }
  read_leftovers(app.remaining(), rows, options);
  // Bare paths were read last, but the baseline is the model that was named first.
  std::ranges::stable_sort(options.models, {}, [&](const std::string& model) {
    return std::ranges::find(regrouped, as_typed(model, options));
  });
  if (!options.models.empty()) options.measured.model = options.models.back();
}

Case finished_case(const Options& options) {
  Case measured = options.measured;
  if (measured.model.empty() && !options.info && !options.version && !options.help) {
    throw bad_input("no model was given. Run `ort_runner model.onnx`, or see --help.");
  }
  SessionSettings& session = measured.session;
  if (session.provider == "cpu" &&
      (session.provider_library || !session.provider_options.empty())) {
    // In a comparison they are meant for the cases that have another provider.
    if (options.command == kRun) {
      throw bad_input(
          "--provider-library and --provider-option do not apply to the CPU. Name their "
          "provider with --provider.");
    }
    session.provider_library.reset();
    session.provider_options.clear();
  }
  check_combinations(options, measured);
  Schedule& schedule = measured.schedule;
  const auto& given = options.given_flags;
  measured.inputs.sizes_are_asked = given.contains("--sizes") || given.contains("--default-dim");
  if (given.contains("--default-dim") && !given.contains("--sizes"))
    measured.inputs.sizes = Sizes::kSmallest;
  schedule.length_is_given = given.contains("--iterations") || given.contains("--duration");
  schedule.warmup_is_given = given.contains("--warmup");
  if (schedule.precision && !schedule.duration_s) schedule.duration_s = kPrecisionCapSeconds;
  if (schedule.duration_s && !given.contains("--iterations")) schedule.iterations.reset();
  if (schedule.iterations.value_or(0) * schedule.processes > kMaxIterations) {
    throw bad_input("--iterations times --repeat may be {} at most", kMaxIterations);
  }
  // Left to itself, the runtime would start a thread for every core, and pin it there.
  if (!measured.runtime.cpus.empty() && session.threads.value_or(0) == 0) {
    session.threads = std::ssize(measured.runtime.cpus);
  }
  if (options.host != nullptr) options.host->need(measured);
  return measured;
}

Options parse_options(const Words& command_line, Options options) {
  static const std::map<std::string, Command> kCommands{
      {"compare", kCompare}, {"tune", kTune},       {"show", kShow},        {"accuracy", kAccuracy},
      {"suite", kSuite},     {"history", kHistory}, {"optimize", kOptimize}};
  options.command_line = command_line;
  auto first = command_line.begin() + 1;
  if (first != command_line.end() && kCommands.contains(*first))
    options.command = kCommands.at(*first++);
  read_words({first, command_line.end()}, options);
  if (CompareSettings& settings = options.comparison; options.given_flags.contains("--repeat")) {
    settings.most_rounds = static_cast<std::size_t>(options.measured.schedule.processes);
    settings.fewest_rounds = settings.most_rounds;
    settings.stops_when_clear = false;
  }
  const AccuracyLimits& limits = options.accuracy.limits;
  if (limits.max_drop > 1 || limits.min_agreement > 1)
    throw bad_input("--max-drop and --min-agreement are shares, so they can be 100% at most");
  // The cases of a comparison are finished one by one.
  if (options.command == kRun) options.measured = finished_case(options);
  return options;
}

}  // namespace ort_runner
