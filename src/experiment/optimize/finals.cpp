#include "experiment/optimize/finals.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/layers/cure_results.hpp"
#include "analysis/optimize/optimizing_result.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "model/folder/model_set.hpp"
#include "model/model_file.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kRacingRounds = 2;
constexpr std::size_t kMostFinalRounds = 12;

std::set<std::string> failed_gates_of(const ComparedCase& one) {
  std::set<std::string> flags;
  for (const Gate& gate : one.run.outcome.gates) {
    if (gate.outcome == GateOutcome::kFailed) flags.insert(gate.flag);
  }
  return flags;
}

std::optional<std::string> why_over_budget(const Accuracy& accuracy,
                                           const ProcessorFaults& faults) {
  const AccuracyCase& one = accuracy.cases.back();
  if (const auto& error = one.run.outcome.error) return "failed: " + one_line(error->message);
  if (faults.overflow) return "overflows float16, which this processor hides";
  if (faults.saturates) return "gives other outputs where products do not saturate as they do here";
  if (auto why = why_broken(one, accuracy.data)) return why;
  if (!meets_gates(accuracy, one)) {
    const std::string message = accuracy_gates(accuracy, one).front().message;
    return fmt::format(
        "in the check {}",
        message.substr(message.find("' ") + 2, message.find(';') - message.find("' ") - 2));
  }
  if (is_all_but_exact(one)) return std::nullopt;
  // A loss may be accepted on a wide interval, but not on figures that show nothing.
  if (const auto doubt = reason_to_doubt(doubts_of(accuracy, one), aspect::kOutputs))
    return "could not be checked, since " + *doubt;
  if (!one.answers.agreement && !accuracy.limits.min_sqnr_db)
    return "could not be checked, since the original gives no answers on this data";
  return std::nullopt;
}

}  // namespace

std::uint64_t file_bytes_of(const Run& run) {
  std::uint64_t bytes = run.model.file.size_bytes;
  for (const FileResult& file : run.model.external_data) bytes += file.size_bytes;
  return bytes;
}

Finals::Finals(Case timed, const CompareSettings& settings, const Delivery& delivery,
               Workshop& workshop, CandidateField& field, const Lab& lab)
    : timed_(std::move(timed)),
      settings_(settings),
      delivery_(delivery),
      workshop_(workshop),
      field_(field),
      lab_(lab) {
  settings_.objective = Objective::kLatency;
  settings_.trusts_baseline = true;
  settings_.stops_when_clear = false;
  settings_.most_rounds = kMostFinalRounds;
}

const std::filesystem::path& Finals::path_of(std::size_t place) {
  if (const auto known = written_.find(place); known != written_.end()) return known->second;
  const std::filesystem::path path =
      delivery_.write(workshop_.files_of(field_[place].stages),
                      workshop_.folder() / fmt::format("number-{}", place + 1));
  return written_[place] = path;
}

Case Finals::case_of(std::size_t place) {
  Case measured = timed_;
  measured.model = path_of(place).string();
  measured.hub.reset();
  measured.loop.variant.reset();
  measured.loop.decoder.reset();
  return measured;
}

void Finals::say(std::span<const std::size_t> places, std::string_view doing) const {
  Words numbers;
  for (const std::size_t place : places) numbers.push_back(std::to_string(place + 1));
  lab_.console.step(fmt::format("{:3.0f} s", lab_.seconds()),
                    fmt::format("{} number {}", doing, list_text(numbers)));
}

Cases Finals::measure(std::span<const std::size_t> places, double seconds,
                      std::size_t fewest_rounds) {
  std::vector<LabelledCase> cases{{kOriginal, {}, timed_}};
  for (const std::size_t place : places) {
    cases.push_back({places.size() == 1 ? kOptimized : fmt::format("number {}", place + 1),
                     {},
                     case_of(place)});
  }
  CompareSettings settings = settings_;
  settings.time_budget_s = seconds;
  settings.fewest_rounds = fewest_rounds;
  if (!places.empty()) say(places, "timing");
  const Console::Subtask without_progress(lab_.console);
  auto [measured, interrupt] = compare(cases, settings, lab_);
  if (interrupt) throw Stopped{*interrupt};
  for (std::size_t i = 0; i < places.size() && measured.front().label == kOriginal; ++i) {
    if (const auto ratio = speed_of(measured[i + 1], settings_.margin).ratio)
      field_.candidates[places[i]].ratio = ratio;
  }
  return std::move(measured);
}

double Finals::figure_of(const ComparedCase& one) const {
  if (field_.goal.objective == Objective::kSize) return static_cast<double>(file_bytes_of(one.run));
  if (field_.goal.objective == Objective::kMemory)
    return static_cast<double>(one.run.memory.model_bytes().value_or(0));
  return speed_of(one, settings_.margin).ratio.value_or(1);
}

std::optional<std::string> Finals::why_no_better(const Cases& cases, std::size_t index,
                                                 bool is_final) const {
  const ComparedCase& one = cases.at(index);
  if (const auto& error = one.run.outcome.error) return "failed: " + one_line(error->message);
  const OutputCheck& check = one.outputs.check;
  if (!field_.goal.budget && (one.outputs.match != true || check.decided_by != "tolerance")) {
    return one.outputs.match == false ? "gives other outputs"
                                      : "cannot be shown to keep the outputs without --data";
  }
  const Speed speed = speed_of(one, settings_.margin);
  if (speed.verdict == Verdict::kSlower || speed.ratio.value_or(2) > 1 + settings_.margin)
    return fmt::format("took {:.2f} times the original's time when measured",
                       speed.ratio.value_or(1));
  if (const auto ours = failed_gates_of(one), theirs = failed_gates_of(cases.front());
      ours != theirs) {
    if (std::ranges::includes(theirs, ours)) return std::nullopt;
    return "fails a gate that the original meets";
  }
  if (!field_.goal.counts_bytes()) {
    if (!is_final || speed.verdict == Verdict::kFaster) return std::nullopt;
    return "was not clearly faster when measured";
  }
  if (figure_of(one) < figure_of(cases.front()) * (1 - settings_.margin)) return std::nullopt;
  return "was no smaller when measured";
}

std::optional<std::size_t> Finals::race(std::span<const std::size_t> places, double seconds) {
  if (places.size() == 1) return places.front();
  const Cases cases = measure(places, seconds, kRacingRounds);
  if (cases.front().label != kOriginal || cases.front().has_failed())
    throw run_failed("the original failed when it was timed again.");
  std::optional<std::size_t> best;
  const auto rank = [&](std::size_t i) {
    return std::pair(failed_gates_of(cases[i + 1]).size(), figure_of(cases[i + 1]));
  };
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (auto why = why_no_better(cases, i + 1, false)) {
      field_.reject(places[i], std::move(*why));
    } else if (!best || rank(i) < rank(*best)) {
      best = i;
    }
  }
  return best ? std::optional(places[*best]) : std::nullopt;
}

CheckedFile Finals::check(std::size_t place, Study study, const AccuracySettings& settings) {
  say(std::array{place}, "checking");
  const Case measured = case_of(place);
  ModelSet files = read_model_set(measured.model, {});
  for (StageModel& stage : files.stages) check_external_data(stage.model);
  study.subjects.front().label = kOriginal;
  study.subjects.push_back(
      replanned(study.subjects.front(), [&](Plan& plan) { plan.files.stages = files.stages; }));
  study.subjects.back().label = kOptimized;
  const Console::Subtask without_progress(lab_.console);
  Evaluation evaluation = evaluate(study, settings, lab_);
  const std::vector<ProcessorFaults> faults = add_processor_faults(study, evaluation, lab_);
  if (evaluation.interrupt) throw Stopped{*evaluation.interrupt};
  if (const auto& error = evaluation.cases.front().run.outcome.error)
    throw run_failed("the original failed in the check: {}", error->message);
  CheckedFile checked{accuracy_of(std::move(evaluation.cases), study.samples->count,
                                  std::move(evaluation.data), field_.goal.budget.value())};
  checked.why_rejected = why_over_budget(checked.accuracy, faults.back());
  return checked;
}

}  // namespace ort_runner
