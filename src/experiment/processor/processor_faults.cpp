#include "experiment/processor/processor_faults.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/judge/verdict.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

std::optional<Failure> interruption_of(const Lab& lab, const std::function<void()>& trials) {
  try {
    trials();
  } catch (const Interrupted& interrupt) {
    return failure_of(interrupt, Phase::kOutputs);
  } catch (const FileChanged& change) {
    return failure_of(change, Phase::kOutputs);
  }
  lab.console.clear();
  return std::nullopt;
}

// Outputs that differ and have no figure count as the least error, so that they get their trial.
constexpr double kLeastKnownError = std::numeric_limits<double>::min();

double known_error_of(const AccuracyCase& one) {
  double worst = 0;
  for (const OutputAccuracy& output : one.outputs) {
    if (output.is_identical != false) continue;
    worst =
        std::max(worst, output.sqnr_db ? std::pow(10, -*output.sqnr_db / 10) : kLeastKnownError);
  }
  return worst;
}

double known_error_of(const ComparedCase& one) {
  double worst = 0;
  for (const OutputError& output : one.outputs.check.outputs) {
    if (output.max_abs_error == 0.0) continue;
    worst = std::max({worst, 2 * (1 - output.cosine_similarity.value_or(1)), kLeastKnownError});
  }
  return worst;
}

// The first case may be the one that saturates, so it takes the largest of the others'.
double known_error_among(const auto& cases, std::size_t index) {
  double worst = 0;
  for (std::size_t i = 1; i < cases.size(); ++i) {
    if (index == 0 || i == index) worst = std::max(worst, known_error_of(cases[i]));
  }
  return worst;
}

WithoutSaturation without_saturation(const Subject& subject, const Agreement& with_it,
                                     const Evaluation& evaluation) {
  const Evaluation again = evaluation.again(replanned(subject, avoid_saturation));
  if (again.interrupt) throw Interrupted(again.interrupt->signal);
  const AccuracyCase& one = again.cases.back();
  if (one.has_failed()) return {};
  Words figures{agreement_text(one.answers)};
  if (one.score) figures.push_back("scores " + share_text(one.score->value));
  std::erase(figures, "");
  WithoutSaturation result{joined(figures, ", and ")};
  if (const double before = with_it.agreement.value_or(1); before < 1 && one.answers.agreement)
    result.share_won_back = (*one.answers.agreement - before) / (1 - before);
  return result;
}

}  // namespace

std::vector<ProcessorFaults> add_processor_faults(const Study& study, Evaluation& evaluation,
                                                  const Lab& lab) {
  std::vector<ProcessorFaults> all(evaluation.cases.size());
  if (evaluation.interrupt) return all;
  evaluation.interrupt = interruption_of(lab, [&] {
    for (std::size_t index = 0; index < all.size(); ++index) {
      AccuracyCase& one = evaluation.cases[index];
      if (one.has_failed() || one.samples < study.samples->count) continue;
      const Subject& subject = study.subjects[index];
      const Replay replay(subject, study.samples->count, lab);
      const auto without_it = [&] {
        return index == 0 ? WithoutSaturation()
                          : without_saturation(subject, one.answers, evaluation);
      };
      find_hidden_overflow(replay, all[index]);
      find_saturation(replay, one.run.latency.p50_ms.value_or(0),
                      known_error_among(evaluation.cases, index), without_it, all[index]);
      one.findings.hidden_overflow = all[index].overflow;
      std::vector<Warning>& warnings = one.run.outcome.warnings;
      warnings.insert(warnings.begin(), all[index].warnings.begin(), all[index].warnings.end());
    }
  });
  return all;
}

std::optional<Failure> add_processor_faults(std::span<const Plan* const> plans, Cases& cases,
                                            const Lab& lab) {
  // What one file hides, it hides under any settings.
  const bool has_other_files = std::ranges::any_of(
      plans, [&](const Plan* plan) { return stage_paths(*plan) != stage_paths(*plans.front()); });
  return interruption_of(lab, [&] {
    for (std::size_t index = 0; index < cases.size(); ++index) {
      Outcome& outcome = cases[index].run.outcome;
      if (outcome.status != Status::kOk) continue;
      const Replay replay(*plans[index], lab);
      ProcessorFaults faults;
      if (has_other_files) find_hidden_overflow(replay, faults);
      find_saturation(replay, cases[index].run.latency.p50_ms.value_or(0),
                      known_error_among(cases, index), {}, faults);
      outcome.warnings.insert(outcome.warnings.begin(), faults.warnings.begin(),
                              faults.warnings.end());
    }
  });
}

}  // namespace ort_runner
