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
    return {.message =
                figure + ", which is the limit itself, so no number of samples would settle it"};
  Interval count{have, kMostSamples};
  while (count.high - count.low > 1) {
    const double middle = std::floor((count.low + count.high) / 2);
    (settles(middle) ? count.high : count.low) = middle;
  }
  return {.message = fmt::format("{}; at this rate, about {:.0f} samples would settle it", figure,
                                 count.high)};
}

// As with a slowdown, a drop fails if its interval excludes 0 and its size is beyond the limit.
Judgement judge_drop(const AccuracyCase& one, double limit) {
  if (!one.score || !one.score->drop) return {.message = "has no score, which needs --labels"};
  const TaskScore& score = *one.score;
  const auto labels = static_cast<double>(score.labels);
  return judged_by_interval("drops " + drop_text(score), one.samples, [&](double times) {
    const auto [low, high] = drop_interval(static_cast<double>(score.lost) / labels,
                                           static_cast<double>(score.gained) / labels,
                                           score.effective_rows.value() * times);
    if (low > 0 && score.drop > limit + 1e-12) return GateOutcome::kFailed;
    return high <= limit ? GateOutcome::kPassed : GateOutcome::kNotSettled;
  });
}

Judgement judge_agreement(const AccuracyCase& one, const AccuracyData& data, double limit) {
  const OutputAccuracy* output = answering_output(one, data);
  if (output == nullptr)
    return {.message =
                "has no output with classes that could be checked. Name one with --scored-output"};
  const double share = output->top_1_agreement.value();
  return judged_by_interval(
      fmt::format("agrees on {} of the answers in '{}' (95% interval {} to {})", share_text(share),
                  output->output.name, share_text(output->top_1_agreement_low.value()),
                  share_text(output->top_1_agreement_high.value())),
      one.samples, [&](double times) {
        if (share < limit - 1e-12) return GateOutcome::kFailed;
        // No interval reaches 100%, so that limit is about these samples alone.
        const double low = share_interval(share, output->effective_rows.value() * times).low;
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
  if (!output->sqnr_db)
    return {GateOutcome::kFailed,
            fmt::format("differs in '{}', where the reference has no signal", name)};
  const std::string figure =
      fmt::format("has {:.1f} dB in {}'{}'{}", *output->sqnr_db,
                  one.outputs.size() > 1 ? "its worst output, " : "", name, others);
  if (output->sqnr_db < limit) return {GateOutcome::kFailed, figure};
  for (const OutputAccuracy& classes : one.outputs) {
    if (are_classes_gated || classes.is_identical != false || is_signal(classes)) continue;
    return {.message =
                fmt::format("{}, but '{}' holds classes, and they differ. Add --min-agreement",
                            figure, classes.output.name)};
  }
  return {GateOutcome::kPassed, figure};
}

}  // namespace

std::vector<Gate> accuracy_gates(const Accuracy& accuracy, const AccuracyCase& one) {
  const Doubts doubts = doubts_of(accuracy, one);
  const OutputAccuracy* noisiest = noisiest_output(one);
  std::vector<Gate> gates;
  const auto add = [&](std::string flag, Judgement judged, Aspects also_rests_on = 0) {
    if (one.samples < accuracy.samples || one.run.outcome.status != Status::kOk) {
      judged = {.message = fmt::format("did not finish, after {} of {}", one.samples,
                                       count_text(accuracy.samples, "sample"))};
    } else if (noisiest != nullptr && noisiest->problem) {
      judged = {GateOutcome::kFailed, fmt::format("has an output, '{}', that {}",
                                                  noisiest->output.name, *noisiest->problem)};
    }
    gates.push_back({std::move(flag), judged.outcome,
                     fmt::format("'{}' {}", one.label, judged.message), one.label});
    unsettle(gates.back(),
             reason_to_doubt(doubts, aspect::kOutputs | aspect::kDifference | also_rests_on));
  };
  const AccuracyGates& limits = accuracy.limits;
  if (const auto& limit = limits.max_drop)
    add(fmt::format("--max-drop {:g}%", *limit * 100), judge_drop(one, *limit), aspect::kScore);
  if (const auto& limit = limits.min_agreement)
    add(fmt::format("--min-agreement {:g}%", *limit * 100),
        judge_agreement(one, accuracy.data, *limit));
  if (const auto& limit = limits.min_sqnr_db)
    add(fmt::format("--min-sqnr {:g}", *limit),
        judge_sqnr(one, *limit, limits.min_agreement.has_value()));
  return gates;
}

}  // namespace ort_runner
