#include "analysis/gates/gates.hpp"

#include <fmt/format.h>

#include <functional>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/accuracy/shares.hpp"
#include "analysis/gates/doubts.hpp"

namespace ort_runner {
namespace {

struct Judgement {
  GateOutcome outcome = GateOutcome::kNotSettled;
  std::string message;
  std::optional<double> samples_to_settle;
};

// `outcome_at(n)` is the outcome if there were n times as many samples, with the same rates.
Judgement judged_by_interval(std::string figure, std::size_t samples,
                             const std::function<GateOutcome(double)>& outcome_at) {
  constexpr double kMostSamples = 1e9;
  if (outcome_at(1) != GateOutcome::kNotSettled) return {outcome_at(1), std::move(figure)};
  const auto have = static_cast<double>(samples);
  const auto settles = [&](double count) {
    return outcome_at(count / have) != GateOutcome::kNotSettled;
  };
  if (!settles(kMostSamples))
    return {
        .message = figure + ", which is the limit itself, so no number of samples would settle it",
        .samples_to_settle = 0};
  Interval count{have, kMostSamples};
  while (count.high - count.low > 1) {
    const double middle = std::floor((count.low + count.high) / 2);
    (settles(middle) ? count.high : count.low) = middle;
  }
  return {.message = fmt::format("{}; at this rate, about {:.0f} samples would settle it", figure,
                                 count.high),
          .samples_to_settle = count.high};
}

// As with a slowdown, a drop fails if its interval excludes 0 and its size is beyond the limit.
Judgement judge_drop(const AccuracyCase& one, double limit) {
  if (!one.score || !one.score->drop) return {.message = "has no score, which needs --labels"};
  const TaskScore& score = *one.score;
  const auto labels = static_cast<double>(score.labels);
  const auto interval_at = [&](double times) {
    const double drop = score.drop.value();
    const double lost = static_cast<double>(score.lost) / labels;
    const double gained = static_cast<double>(score.gained) / labels;
    if (times > 1 && score.effective_rows && std::abs(lost - gained - drop) < 1e-9 &&
        lost + gained <= 1)
      return drop_interval(lost, gained, *score.effective_rows * times);
    // Of a score that is no share of the labels, such as mAP.
    return Interval{drop - ((drop - score.drop_low.value()) / std::sqrt(times)),
                    drop + ((score.drop_high.value() - drop) / std::sqrt(times))};
  };
  return judged_by_interval("drops " + drop_text(score), one.samples, [&](double times) {
    const auto [low, high] = interval_at(times);
    if (low > 0 && score.drop > limit + 1e-12) return GateOutcome::kFailed;
    return high <= limit ? GateOutcome::kPassed : GateOutcome::kNotSettled;
  });
}

Judgement judge_agreement(const AccuracyCase& one, const AccuracyData& data, double limit) {
  const Agreement& answers = one.answers;
  const std::string figure = agreement_text(answers);
  if (loses_a_class_or_floods(answers, limit)) {
    const bool is_for_added = answers.lost_classes.empty() && answers.agreement >= limit;
    return {GateOutcome::kFailed,
            figure + (is_for_added ? ", so the reference has too few of its answers" : "")};
  }
  if (!answers.agreement)
    return {.message = "has no answers to keep, as the reference shows none on this data"};
  if (const OutputAccuracy* ruined = ruined_output(one, data)) {
    return {GateOutcome::kFailed,
            fmt::format("{}, but has only {}, which the task does not read. If that does not "
                        "matter, name the output that does with --scored-output",
                        figure, sqnr_text(*ruined))};
  }
  for (const OutputAccuracy& other : one.outputs) {
    if (other.is_read != false || is_signal(other) || other.top_1_agreement.value_or(1) >= limit ||
        other.top_1_agreement >= answers.agreement || is_output_named(data))
      continue;
    return {GateOutcome::kFailed,
            fmt::format("{}, but only {} of the values of '{}'", figure,
                        share_text(other.top_1_agreement.value()), other.output.name)};
  }
  const double share = *answers.agreement;
  return judged_by_interval(figure, one.samples, [&](double times) {
    if (share < limit - 1e-12) return GateOutcome::kFailed;
    const double low = times == 1
                           ? answers.agreement_low.value()
                           : share_interval(share, answers.effective_answers.value() * times).low;
    // No interval reaches 100%, so that limit is about these samples alone.
    return low >= limit || limit == 1 ? GateOutcome::kPassed : GateOutcome::kNotSettled;
  });
}

Judgement judge_sqnr(const AccuracyCase& one, double limit, bool are_classes_gated) {
  const OutputAccuracy* output = noisiest_output(one);
  if (output == nullptr) return {.message = "has no output that could be checked"};
  const auto left_out = std::ranges::count_if(one.outputs, &OutputAccuracy::shows_nothing);
  const std::string others =
      left_out > 0 ? fmt::format(", apart from {} that could not be checked", left_out) : "";
  if (output->is_identical == true) return {GateOutcome::kPassed, "has identical outputs" + others};
  const std::string& name = output->output.name;
  if (output->rows_vary == true && !output->sqnr_db)
    return {
        .message = fmt::format(
            "has a row for each detection in '{}', so it has no SQNR. Use --min-agreement", name)};
  if (!output->least_sqnr_db())
    return {GateOutcome::kFailed,
            fmt::format("differs in '{}', where the reference has no signal", name)};
  const std::string figure = fmt::format("has {}{}{}", one.outputs.size() > 1 ? "at worst " : "",
                                         sqnr_text(*output), others);
  if (output->least_sqnr_db() < limit) return {GateOutcome::kFailed, figure};
  for (const OutputAccuracy& classes : one.outputs) {
    if (are_classes_gated || classes.is_identical != false ||
        (is_signal(classes) && classes.rows_vary != true))
      continue;
    return {.message =
                fmt::format("{}, but '{}' holds answers, and they differ. Add --min-agreement",
                            figure, classes.output.name)};
  }
  return {GateOutcome::kPassed, figure};
}

}  // namespace

std::string agreement_flag(double least) {
  return fmt::format("--min-agreement {:g}%", least * 100);
}

std::vector<Gate> accuracy_gates(const Accuracy& accuracy, const AccuracyCase& one) {
  const Doubts doubts = doubts_of(accuracy, one);
  const OutputAccuracy* noisiest = noisiest_output(one);
  const bool is_open_on_generated_inputs = accuracy.data.is_generated && noisiest != nullptr &&
                                           noisiest->sqnr_db > -20 * std::log10(kGrossError) &&
                                           one.is_of_other_precision == true;
  std::vector<Gate> gates;
  const auto add = [&](std::string flag, Judgement judged, Aspects also_rests_on = 0) {
    if (one.samples < accuracy.samples || one.run.outcome.status != Status::kOk) {
      judged = {.message = fmt::format("did not finish, after {} of {}", one.samples,
                                       count_text(accuracy.samples, "sample"))};
    } else if (noisiest != nullptr && noisiest->problem) {
      judged = {GateOutcome::kFailed, fmt::format("has an output, '{}', that {}",
                                                  noisiest->output.name, *noisiest->problem)};
    } else if (judged.outcome == GateOutcome::kFailed && is_open_on_generated_inputs) {
      judged.outcome = GateOutcome::kPassed;  // which the doubt about those inputs then unsettles
    }
    gates.push_back({std::move(flag), judged.outcome,
                     fmt::format("'{}' {}", one.label, judged.message), one.label, false,
                     judged.samples_to_settle});
    unsettle(gates.back(),
             reason_to_doubt(doubts, aspect::kOutputs | aspect::kDifference | also_rests_on));
  };
  const AccuracyGates& limits = accuracy.limits;
  if (const auto& limit = limits.max_drop)
    add(fmt::format("--max-drop {:g}%", *limit * 100), judge_drop(one, *limit), aspect::kScore);
  if (const auto& limit = limits.min_agreement)
    add(agreement_flag(*limit), judge_agreement(one, accuracy.data, *limit));
  if (const auto& limit = limits.min_sqnr_db)
    add(fmt::format("--min-sqnr {:g}", *limit),
        judge_sqnr(one, *limit, limits.min_agreement.has_value()));
  return gates;
}

}  // namespace ort_runner
