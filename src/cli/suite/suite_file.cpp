#include "cli/suite/suite_file.hpp"

#include <filesystem>

#include "cli/case_list.hpp"
#include "cli/host/host.hpp"
#include "cli/report_file.hpp"
#include "cli/suite/suite_keys.hpp"
#include "result/benchmarks.hpp"
#include "spec/hub_name.hpp"
#include "spec/values.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostBenchmarks = 1000;
constexpr std::size_t kMostValues = 1000;
// Enough to tell a change of a few percent from the spread between processes.
constexpr std::string_view kSuiteProcesses = "10";
// By Kind.
constexpr std::array kKindCommands{kRun, kCompare, kTune, kAccuracy, kOptimize};

// [defaults], or one [[benchmark]].
struct SuiteTable {
  std::size_t line = 0;
  std::string name;
  std::optional<Kind> kind;
  FlagUses uses;
};

Words values_in(const FlagUses& uses, std::string_view flag) {
  Words values;
  for (const FlagUse& use : uses) {
    if (use.row->flag == flag && !use.is_unset()) values.push_back(use.value);
  }
  return values;
}

bool is_for_kind(const Setting& row, Kind kind) {
  // In a plain run, these are about the baseline.
  if (row.flag == "--margin") return true;
  if (row.flag.starts_with("--fail-if-")) return kind == Kind::kRun || kind == Kind::kCompare;
  if (row.flag == "--min-agreement") return kind != Kind::kTune;
  if (row.flag == "--precision") return kind == Kind::kRun;
  return (row.commands & kKindCommands.at(static_cast<std::size_t>(kind))) != 0 &&
         ((kind != Kind::kTune && kind != Kind::kOptimize) || !row.is_refused_by_tune);
}

Kind implied_kind(const FlagUses& uses) {
  const auto count = [&](std::string_view flag) { return values_in(uses, flag).size(); };
  if (count("--output") > 0) return Kind::kOptimize;
  if (count("--model") < 2 && count("--case") + count("--vary") == 0) return Kind::kRun;
  return count("--data") > 0 ? Kind::kAccuracy : Kind::kCompare;
}

// From the path alone, so that it is the same in every checkout and on every device.
std::string name_from_path(const fs::path& model) {
  const fs::path path = (model.has_filename() ? model : model.parent_path()).lexically_normal();
  if (lower_case(path.stem().string()) == "model" && path.has_parent_path())
    return path.parent_path().generic_string();
  const bool is_file = path.extension() == ".onnx" || path.extension() == ".ort";
  return (is_file ? path.stem() : path.filename()).string();
}

// A path on the command line starts at the working directory, and a benchmark's at the suite's
// file.
FlagUses uses_of_command_line(const Options& options) {
  FlagUses uses;
  for (auto [flag, value] : options.typed) {
    const Setting* row = benchmark_setting(flag);
    if (row == nullptr) continue;
    const auto from_anywhere = [&](const std::string& path) {
      if (options.host == nullptr || row->file == FileRole::kNone)
        return fs::absolute(parse_path(path)).string();
      const std::string place = options.host->place_of(*row, path, false);
      // That is the host's own whole path.
      if (row->file == FileRole::kForHelper) return path.starts_with(kOnDevice) ? path : place;
      return std::string(kOnDevice) + place;
    };
    if (row->file == FileRole::kNamedRead) {
      const auto [name, file] = parse_key_value(value);
      value = name + "=" + from_anywhere(std::string(trim(file)));
    } else if (row->file != FileRole::kNone ||
               (row->value == "PATH" && contains(with_slashes(value), "/"))) {
      value = from_anywhere(value);
    }
    FlagUse use = in_terms_of_lenient({row, value});
    if (use.row->flag == "--lenient")
      std::erase_if(uses, [&](const FlagUse& earlier) { return earlier.row == use.row; });
    uses.push_back(std::move(use));
  }
  return uses;
}

bool is_unused(const FlagUse& use, const SuitePlan& plan) {
  const auto takes_it = [&](const auto& one) { return is_for_kind(*use.row, one.kind); };
  return !use.is_unset() && std::ranges::none_of(plan.benchmarks, takes_it);
}

void refuse_unused_gates(const FlagUses& uses, const SuitePlan& plan) {
  for (const FlagUse& use : uses) {
    const bool is_gate = use.row->group == Group::kGates || use.row->flag.starts_with("--fail-");
    if (!is_gate || !is_unused(use, plan)) continue;
    throw bad_input(
        "the gate {} could never fail: no benchmark of the suite is of a kind that takes it. "
        "Remove it, or set a benchmark's `kind`.",
        use.row->flag);
  }
}

void warn_of_unused(const FlagUses& uses, SuitePlan& plan) {
  for (const FlagUse& use : uses) {
    if (!is_unused(use, plan)) continue;
    const Warning warning{
        "unused_flag",
        fmt::format("{} has no effect: no benchmark is of a kind that takes it.", use.row->flag)};
    if (std::ranges::count(plan.warnings, warning) == 0) plan.warnings.push_back(warning);
  }
}

class SuitePlanner {
 public:
  SuitePlanner(const std::string& path, const Options& options)
      : path_(path), options_(options), typed_(uses_of_command_line(options)) {}

  SuitePlan plan() {
    for (const TomlValue& entry : read_toml(path_, "suite").items) read_top_key(entry);
    if (tables_.empty()) {
      throw bad_input(
          "the suite '{}' has no benchmark. Add a [[benchmark]] with a name and a model.", path_);
    }
    SuitePlan plan;
    for (const SuiteTable& table : tables_) {
      PlannedBenchmark& planned = plan.benchmarks.emplace_back(planned_from(table));
      if (std::ranges::count(plan.names, planned.name) > 0) {
        throw error_at(path_, table.line,
                       "an earlier benchmark is called '{}' too. Give each a name of its own.",
                       planned.name);
      }
      plan.names.push_back(planned.name);
    }
    if (options_.report_path && is_written_.contains(real_path(*options_.report_path))) {
      throw bad_input("--report '{}' would overwrite a file of the suite. Name another file.",
                      *options_.report_path);
    }
    refuse_unused_gates(defaults_.uses, plan);
    refuse_unused_gates(typed_, plan);
    warn_of_unused(defaults_.uses, plan);
    const std::set<std::string> chosen = chosen_names(plan.names, options_.suite.only);
    std::erase_if(plan.benchmarks, [&](const auto& one) { return !chosen.contains(one.name); });
    warn_of_unused(typed_, plan);
    return plan;
  }

 private:
  void read_top_key(const TomlValue& entry) {
    const auto is_table = [](const TomlValue& value) {
      return value.type == TomlValue::Type::kTable;
    };
    if (entry.key == "defaults" && is_table(entry)) {
      defaults_ = read_table(entry);
      if (!defaults_.name.empty())
        throw error_at(path_, entry.line, "[defaults] has no name. Give one to each benchmark.");
    } else if (entry.key == "benchmark" && entry.type == TomlValue::Type::kList &&
               std::ranges::all_of(entry.items, is_table)) {
      if (entry.items.size() > kMostBenchmarks) {
        throw error_at(path_, entry.items[kMostBenchmarks].line,
                       "a suite may have {} benchmarks at most", kMostBenchmarks);
      }
      for (const TomlValue& table : entry.items) tables_.push_back(read_table(table));
    } else {
      throw error_at(path_, entry.line,
                     "'{}' does not belong here. A suite has [defaults], and a [[benchmark]], with "
                     "two brackets, for each benchmark.",
                     entry.key);
    }
  }

  SuiteTable read_table(const TomlValue& table) const {
    SuiteTable read{.line = table.line};
    for (const TomlValue& entry : table.items) {
      if (entry.key == "name") {
        read.name = trim(entry.text);
        if (entry.type != TomlValue::Type::kText || read.name.empty() ||
            printable(read.name) != read.name)
          throw error_at(path_, entry.line, "name: expected one line of text");
      } else if (entry.key == "kind") {
        const auto kinds = std::span(kKindNames).first(kKindCommands.size());
        const auto found = std::ranges::find(kinds, lower_case(entry.text));
        if (found == kinds.end())
          throw error_at(path_, entry.line, "kind: expected {}", choices_of(kinds));
        read.kind = static_cast<Kind>(found - kinds.begin());
      } else {
        const FlagUses uses = uses_of_key(entry, path_);
        if (std::ranges::count(read.uses, uses.front().row, &FlagUse::row) > 0)
          throw error_at(path_, entry.line, "'{}' is given twice, in two spellings", entry.key);
        read.uses.insert(read.uses.end(), uses.begin(), uses.end());
        if (read.uses.size() > kMostValues)
          throw error_at(path_, entry.line, "a table may have {} values at most", kMostValues);
      }
    }
    return read;
  }

  void check_keys(const SuiteTable& table, Kind kind) const {
    for (const FlagUse& use : table.uses) {
      if (use.is_unset() || is_for_kind(*use.row, kind)) continue;
      Words kinds;
      for (const Kind other :
           {Kind::kRun, Kind::kCompare, Kind::kTune, Kind::kAccuracy, Kind::kOptimize}) {
        if (is_for_kind(*use.row, other)) kinds.push_back(fmt::format("\"{}\"", name_of(other)));
      }
      throw error_at(path_, use.line, "{} is for the kind {}, and this benchmark's is \"{}\"",
                     use.row->flag.substr(2), fmt::format("{}", fmt::join(kinds, " or ")),
                     name_of(kind));
    }
  }

  // Moves a gate against the baseline out of `uses`. In a comparison's own table, that gate is
  // about its cases, so it stays.
  std::optional<double> take_gate(std::string_view flag, const SuiteTable& table, Kind kind,
                                  FlagUses& uses) const {
    FlagUses own = table.uses;
    std::erase_if(own, [&](const FlagUse& use) {
      return kind != Kind::kCompare || use.row->flag != flag || use.is_unset();
    });
    FlagUses against_baseline = own.empty() ? uses : defaults_.uses;
    if (!own.empty()) override_uses(against_baseline, typed_);
    const Words values = values_in(against_baseline, flag);
    std::erase_if(uses, [&](const FlagUse& use) { return use.row->flag == flag; });
    override_uses(uses, own);
    return values.empty() ? std::nullopt : std::optional(parse_percentage(values.back()));
  }

  ChangeRule take_rule(const SuiteTable& table, Kind kind, FlagUses& uses) const {
    ChangeRule rule{
        .fail_if_slower = take_gate("--fail-if-slower", table, kind, uses),
        .fail_if_larger = take_gate("--fail-if-larger", table, kind, uses),
        .needs_baseline = options_.suite.baseline && !options_.suite.allow_missing_baseline};
    for (const std::string& value : values_in(uses, "--margin"))
      rule.margin = parse_percentage(value);
    if (kind == Kind::kRun || kind == Kind::kAccuracy)
      std::erase_if(uses, [](const FlagUse& use) { return use.row->flag == "--margin"; });
    // In these it is about the reference.
    if (kind == Kind::kAccuracy || kind == Kind::kOptimize) return rule;
    for (const std::string& value : values_in(uses, "--min-agreement"))
      rule.min_agreement = parse_percentage(value);
    if (rule.min_agreement > 1)
      throw error_at(path_, table.line, "min_agreement can be 100% at most");
    rule.needs_answers = !values_in(table.uses, "--min-agreement").empty();
    std::erase_if(uses, [](const FlagUse& use) { return use.row->flag == "--min-agreement"; });
    return rule;
  }

  Options options_of(Kind kind, const FlagUses& uses) {
    Words words = flag_words(uses);
    // `strict = true` has become a --lenient that is unset, and optimize tells it from the default.
    if (kind == Kind::kOptimize && std::ranges::any_of(uses, [](const FlagUse& use) {
          return use.row->flag == "--lenient" && use.is_unset();
        }))
      words.emplace_back("--strict");
    if (kind != Kind::kRun) words.insert(words.begin(), name_of(kind));
    words.insert(words.begin(), "ort_runner");
    Options options = parse_options(words, {.is_in_suite = true});
    if (options.models.size() > 1 && (kind == Kind::kTune || kind == Kind::kOptimize))
      throw bad_input("{} takes one model", name_of(kind));
    const bool has_cases = kind == Kind::kCompare || kind == Kind::kAccuracy;
    for (const LabelledCase& one :
         has_cases ? list_cases(options)
                   : std::vector{LabelledCase{"", {}, finished_case(options)}}) {
      Options own = options;
      own.measured = one.measured;
      own.models = {one.measured.model};
      for (const NamedPath& named : named_paths(own)) claim(named);
    }
    return options;
  }

  // A benchmark checks only its own files for overwriting, so this checks them across benchmarks.
  void claim(const NamedPath& named) {
    const auto& [path, is_written] = named;
    const auto [entry, is_new] =
        is_written_.emplace(real_path(fs::path(path_).parent_path() / path), is_written);
    if (is_new || (!is_written && !entry->second)) return;
    if (is_written && entry->second)
      throw bad_input("'{}' would be written twice. Name a file for each.", path);
    throw bad_input("the suite would overwrite '{}', which it also reads. Name another file.",
                    path);
  }

  PlannedBenchmark planned_from(const SuiteTable& table) {
    FlagUses uses = defaults_.uses;
    override_uses(uses, table.uses);
    const Words models = values_in(uses, "--model");
    if (models.empty() && values_in(uses, "--case").empty() && values_in(uses, "--vary").empty())
      throw error_at(path_, table.line, "this benchmark has no model. Add model = \"FILE.onnx\".");
    PlannedBenchmark planned{table.name,
                             table.kind.value_or(defaults_.kind.value_or(implied_kind(uses)))};
    if (planned.name.empty() && !models.empty())
      planned.name = name_from_path(is_hub_name(models.front())
                                        ? parse_hub_name(models.front()).without_revision()
                                        : models.front());
    if (planned.name.empty()) throw error_at(path_, table.line, "this benchmark needs a name");
    const Kind kind = planned.kind;
    check_keys(table, kind);
    override_uses(uses, typed_);
    const auto has = [&](std::string_view flag) {
      return std::ranges::count(uses, benchmark_setting(flag), &FlagUse::row) > 0;
    };
    planned.may_lengthen = kind != Kind::kOptimize && !has("--repeat") &&
                           (kind != Kind::kCompare || !has("--time-budget"));
    if (planned.may_lengthen)
      uses.push_back({benchmark_setting("--repeat"), std::string(kSuiteProcesses)});
    std::erase_if(uses, [&](const FlagUse& use) { return !is_for_kind(*use.row, kind); });
    planned.rule = take_rule(table, kind, uses);
    try {
      planned.options = options_of(kind, uses);
    } catch (const Error& error) {
      throw error_at(path_, table.line, "in '{}', {}", planned.name, error.what());
    }
    return planned;
  }

  const std::string& path_;
  const Options& options_;
  FlagUses typed_;
  SuiteTable defaults_;
  std::vector<SuiteTable> tables_;
  std::map<fs::path, bool> is_written_;  // or else read
};

}  // namespace

Options PlannedBenchmark::options_to_run(Host* host) const {
  if (host == nullptr) return options;
  return parse_options(options.command_line, {.host = host, .is_in_suite = true});
}

PlannedBenchmark PlannedBenchmark::with_twice_the_processes() const {
  Words words = options.command_line;
  const auto flag = std::ranges::find(words, "--repeat");
  words.at(static_cast<std::size_t>(flag - words.begin()) + 1) =
      std::to_string(2 * options.measured.schedule.processes);
  PlannedBenchmark longer = *this;
  longer.options = parse_options(words, {.is_in_suite = true});
  return longer;
}

SuitePlan plan_suite(const std::string& path, const Options& options) {
  return SuitePlanner(path, options).plan();
}

}  // namespace ort_runner
