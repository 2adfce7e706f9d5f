#include "analysis/comparing/comparison.hpp"
#include "cli/case_list.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/preparing/preparing.hpp"
#include "cli/publish.hpp"
#include "experiment/compare.hpp"
#include "experiment/loop/choose_step.hpp"
#include "experiment/prepare.hpp"
#include "experiment/tune.hpp"
#include "platform/machine/device.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

// Unless the user sets the budget, it grows by the pauses of this many rounds.
constexpr std::size_t kRoundsWithCooldown = 6;
constexpr std::size_t kUsualTuneCases = 8;

CompareSettings settings_for(const Options& options, std::size_t cases) {
  CompareSettings settings = options.comparison;
  if (!options.given_flags.contains("--time-budget")) {
    settings.time_budget_s +=
        options.measured.schedule.cooldown_s * static_cast<double>(cases * kRoundsWithCooldown);
  }
  return settings;
}

// A generation that nobody asked for must not be set against another case's single call.
bool would_mix_steps(const std::vector<Plan>& plans) {
  const auto is_one_call_unasked = [](const Plan& plan) {
    return !plan.traits().is_wired && !plan.measured.loop.single_call;
  };
  const auto must_generate = [](const Plan& plan) {
    return plan.measured.loop.generate && !could_be_one_call(plan);
  };
  return std::ranges::any_of(plans, could_be_one_call) &&
         std::ranges::any_of(plans, is_one_call_unasked) &&
         std::ranges::none_of(plans, must_generate);
}

// Saved reports are only judged, so whatever says how to measure comes too late.
void warn_of_run_flags(const Options& options, Console& console) {
  Words ignored;
  for (const Setting& row : settings_of(kCompare)) {
    const bool is_for_measuring =
        row.group == Group::kComparing
            ? row.flag == "--time-budget" || row.flag == "--atol" || row.flag == "--rtol"
            : row.group != Group::kGates && row.group != Group::kOutput &&
                  row.group != Group::kModel;
    if (is_for_measuring && options.given_flags.contains(row.flag)) ignored.push_back(row.flag);
  }
  if (ignored.empty()) return;
  console.message("warning", fmt::format("Saved reports are compared as they were measured, which "
                                         "ignores {}. Give the models to measure them anew.",
                                         list_text(ignored)));
}

int compare_reports(const Options& options, Console& console) {
  if (options.models.size() < 2 || !std::ranges::all_of(options.models, is_saved_report) ||
      !options.cases.empty() || !options.variations.empty()) {
    throw bad_input(
        "a saved report can only be compared with other saved reports. Measure the model first, "
        "with --repeat 10, and give both reports.");
  }
  if (options.comparison.fail_on_mismatch) {
    throw bad_input("--fail-on-mismatch needs the models: reports do not keep outputs");
  }
  const Words labels = labels_of_paths(options.models);
  Cases cases;
  for (const std::string& path : options.models) {
    Result saved = read_report(path).result;
    if (saved.kind != Kind::kRun) {
      throw bad_input("'{}' is a report of kind \"{}\"; only those of plain runs can be compared",
                      path, name_of(saved.kind));
    }
    ComparedCase& one = cases.emplace_back();
    one.label = labels[cases.size() - 1];
    one.flags = {path};
    one.run = std::get<Run>(std::move(saved.body));
  }
  return Publisher(options, console)
      .publish(Kind::kCompare,
               compare_saved_runs(std::move(cases), options.comparison, options.measured.limits),
               {});
}

}  // namespace

int run_compare(const Options& options, Console& console) {
  if (std::ranges::any_of(options.models, is_saved_report)) {
    warn_of_run_flags(options, console);
    try {
      return compare_reports(options, console);
    } catch (const std::logic_error&) {
      throw bad_input("one of the reports was changed after it was saved: its figures disagree");
    }
  }
  return measure_and_publish(options, console);
}

Measured measure_comparison(const Options& options, const OpenLab& open_lab) {
  std::vector<LabelledCase> cases = made_ready(list_cases(options), options);
  std::vector<Plan> checked = check_cases(cases);
  if (would_mix_steps(checked)) {
    for (LabelledCase& one : cases) one.measured.loop.single_call = !one.measured.loop.is_loop();
    checked = check_cases(cases);
  }
  const bool with_traces =
      std::ranges::any_of(cases, [](const LabelledCase& c) { return c.measured.profile; });
  const CompareSettings settings = settings_for(options, cases.size());
  const Lab lab = open_lab(with_traces, {});
  std::vector<Case*> all;
  all.reserve(cases.size());
  for (LabelledCase& one : cases) all.push_back(&one.measured);
  const auto note = fit_tokens_to_speech(checked.front(), all, lab);
  auto [measured, interrupt] = compare(cases, settings, lab);
  if (note) measured.front().run.outcome.warnings.push_back(*note);
  return {Kind::kCompare, comparison_of(std::move(measured), settings), interrupt};
}

void refuse_flags_of_one_run(const Options& options, std::string_view command) {
  if (options.models.size() > 1) {
    throw bad_input(
        "{} takes one model; {}", command,
        options.command == kTune ? "compare takes several" : "--candidate adds copies of it");
  }
  for (const Setting& row : settings_of(options.command)) {
    if (row.is_refused_by_tune && options.given_flags.contains(row.flag)) {
      throw bad_input("{} has no {}. Use it in a plain run with the tuned flags.", command,
                      row.flag);
    }
  }
}

TuneResult tune_case(const Case& defaults, const Options& options, CompareSettings settings,
                     const Lab& lab) {
  const auto with_flags = [&](const std::vector<std::string>& flags) {
    Case trial = case_with(options, flags);
    trial.model = defaults.model;
    trial.hub = defaults.hub;
    trial.inputs = defaults.inputs;
    trial.loop = defaults.loop;
    return trial;
  };
  settings.trusts_baseline = true;
  const Machine machine{describe_device().usable_cpus, cpu_clusters("/", allowed_cpus())};
  return tune({with_flags, options.given_flags, settings}, machine, lab);
}

Measured measure_tuning(const Options& options, const OpenLab& open_lab) {
  refuse_flags_of_one_run(options, "tune");
  if (options.comparison.objective == Objective::kSize)
    throw bad_input("no setting changes a file's size. `ort_runner optimize` has that objective.");
  Case defaults = made_ready(case_with(options, {}), options);
  if (const EngineTraits& engine = engine_named(defaults.runtime.engine);
      !engine.has_session_settings) {
    throw bad_input("{} has no settings to tune", engine.name);
  }
  const Plan checked = prepare(defaults);
  const Lab lab = open_lab(false, {});
  const auto note = fit_tokens_to_speech(checked, std::array{&defaults}, lab);
  const CompareSettings settings = settings_for(options, kUsualTuneCases);
  auto [trials, confirmation] = tune_case(defaults, options, settings, lab);
  if (note) confirmation.cases.front().run.outcome.warnings.push_back(*note);
  return {Kind::kTune, tuning_of(std::move(confirmation.cases), std::move(trials), settings),
          confirmation.interrupt};
}

}  // namespace ort_runner
