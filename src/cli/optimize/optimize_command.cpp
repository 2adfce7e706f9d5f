#include "cli/case_list.hpp"
#include "cli/measuring.hpp"
#include "cli/optimize/output_guard.hpp"
#include "cli/optimize/ready_to_optimize.hpp"
#include "cli/preparing/helper.hpp"
#include "experiment/optimize/optimize.hpp"
#include "experiment/prepare.hpp"
#include "model/folder/model_set.hpp"
#include "model/model_file.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

constexpr double kOptimizingSeconds = 600;
constexpr const char* kOwnCopy = "your ";  // before its name

// Enough for a rate. A gate gets a generation of the usual length.
constexpr std::int64_t kTimedTokens = 16;

void check_optimize_flags(const Options& options) {
  refuse_flags_of_one_run(options, "optimize");
  const OptimizeSettings& own = options.optimize;
  const InputSettings& inputs = options.measured.inputs;
  if (!own.output)
    throw bad_input("optimize needs a place for its model, as in --output fast.onnx");
  if (const Objective objective = options.comparison.objective;
      objective != Objective::kLatency && objective < Objective::kMemory) {
    throw bad_input(
        "optimize has the objectives latency, memory and size. `ort_runner tune` has {}.",
        name_of(objective));
  }
  if (inputs.data.empty() && (options.accuracy.limits.has_gates() || options.accuracy.labels)) {
    throw bad_input("a budget and labels need samples. Give them with --data{}.",
                    inputs.archives.empty() ? "" : " in place of --inputs");
  }
  if (own.pick.has_value() != own.earlier_search.has_value())
    throw bad_input(
        "--pick and --from go together, as in --pick 4 --from reports/optimize-model.json");
}

std::optional<Pick> pick_of(const Options& options) {
  const OptimizeSettings& own = options.optimize;
  if (!own.pick || !own.earlier_search) return std::nullopt;
  const Result report = read_report(*own.earlier_search).result;
  if (report.kind != Kind::kOptimize || !report.comparison().frontier ||
      !report.comparison().choice) {
    throw bad_input("--from needs a report of `ort_runner optimize`, and '{}' is of kind \"{}\".",
                    *own.earlier_search, name_of(report.kind));
  }
  Pick pick{static_cast<std::size_t>(*own.pick), report.comparison()};
  const std::vector<FileCandidate>& frontier = pick.earlier.frontier.value();
  if (pick.number > frontier.size()) {
    throw bad_input("--pick {}: that search has {}.", pick.number,
                    count_text(frontier.size(), "candidate"));
  }
  if (const FileCandidate& one = frontier[pick.number - 1]; one.outcome == Fate::kFailed)
    throw bad_input("--pick {}: that one failed ({}).", pick.number, one.reason.value_or(""));
  if (pick.earlier.choice.value().budget && options.measured.inputs.data.empty())
    throw bad_input("--pick needs the --data of that search, to make and to check the file.");
  return pick;
}

void require_a_graph(const Plan& plan) {
  for (const StageModel& stage : plan.files.stages) {
    if (stage.model.format == ModelFormat::kOnnx && !stage.model.compiled_for) continue;
    throw bad_input(
        "'{}' is {}, which no converter reads. Give the .onnx file that it was made from.",
        stage.model.file.path, stage.model.compiled_for ? "compiled" : "an .ort file");
  }
}

std::vector<std::pair<std::string, ModelSet>> own_copies_in(const ReadyToOptimize& ready,
                                                            const Options& options) {
  Words typed;
  for (const std::string& path : options.optimize.candidates)
    typed.push_back(as_typed(path, options));
  const Words labels = labels_of_paths(typed);
  std::vector<std::pair<std::string, ModelSet>> copies;
  for (const Case& copy : ready.own_copies) {
    ModelSet files = read_model_set(copy.model, {});
    for (StageModel& stage : files.stages) check_external_data(stage.model);
    copies.emplace_back(kOwnCopy + labels[copies.size()], std::move(files));
  }
  return copies;
}

// The user's copies were the first candidates, and their files may have other names by now.
void name_as_before(const std::vector<FileCandidate>& frontier,
                    std::vector<std::pair<std::string, ModelSet>>& copies) {
  for (std::size_t i = 0; i < std::min(copies.size(), frontier.size()); ++i) {
    const Mix& mix = frontier[i].stages;
    if (!mix.empty() && mix.front().recipe.starts_with(kOwnCopy))
      copies[i].first = mix.front().recipe;
  }
}

}  // namespace

Measured measure_optimizing(const Options& options, const OpenLab& open_lab) {
  const auto start = Clock::now();
  check_optimize_flags(options);
  OptimizeRequest request{
      .accuracy = options.accuracy,
      .settings = options.comparison,
      .is_strict = options.given_flags.contains("--strict") && options.measured.limits.strict,
      .pick = pick_of(options)};
  ReadyToOptimize ready = ready_to_optimize(case_with(options, {}), options);
  const Plan original = prepare(ready.timed);
  require_a_graph(original);
  request.own_copies = own_copies_in(ready, options);
  if (request.pick) name_as_before(request.pick->earlier.frontier.value(), request.own_copies);
  const Delivery delivery(original.files, options.optimize.output.value_or(""));
  std::vector<const ModelSet*> models{&original.files};
  for (const auto& [name, files] : request.own_copies) models.push_back(&files);
  guard_output(delivery, models, options);
  if (ready.judged)
    request.study = prepare_study({{kOriginal, {}, *ready.judged}}, options.accuracy);

  const Lab lab = open_lab(false, {});
  if (!fit_tokens_to_speech(original, std::array{&ready.timed}, lab) &&
      original.traits().times_tokens && !ready.timed.limits.has_gates())
    ready.timed.loop.new_tokens = ready.timed.loop.new_tokens.value_or(kTimedTokens);
  request.timed = prepare(ready.timed);
  request.convert = [&](const Json& asked, const std::string& activity, double seconds) {
    ask_converter(asked, activity, seconds, options, lab.console);
  };
  // The file was chosen for this provider.
  Options for_tuning = options;
  for_tuning.given_flags.insert("--provider");
  if (original.engine().has_session_settings) {
    request.tune = [&](const Case& written, CompareSettings settings) {
      return tune_case(written, for_tuning, settings, lab);
    };
  }
  CompareSettings settings = options.comparison;
  settings.objective = Objective::kLatency;
  if (!options.given_flags.contains("--time-budget")) settings.time_budget_s = kOptimizingSeconds;
  request.settings.time_budget_s = std::max(settings.time_budget_s - seconds_since(start), 1e-3);
  Optimized found = optimize(std::move(request), delivery, lab);
  found.choice.elapsed_ms = seconds_since(start) * 1000;
  const std::optional<Failure> interrupt = found.interrupt;
  return {Kind::kOptimize, optimizing_of(std::move(found), settings), interrupt};
}

}  // namespace ort_runner
