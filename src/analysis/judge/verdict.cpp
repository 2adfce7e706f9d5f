#include "analysis/judge/verdict.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

// At lower precision a match surely keeps this share of the answers, and a mismatch surely less.
constexpr double kLeastAgreement = 0.9;

// An output that no task reads matches up to this error, which is 20 dB.
constexpr double kSlightError = 0.1;

// Fewer values say nothing of a scale or a spread.
constexpr double kFewestValues = 8;

// "'y' is empty"
Words reasons_for_skipping(const std::vector<OutputError>& outputs) {
  Words reasons;
  for (const OutputError& error : outputs) {
    if (error.skipped) reasons.push_back(fmt::format("'{}' {}", error.name, *error.skipped));
  }
  return reasons;
}

struct Finding {
  double error = 0;
  std::string text;

  void note(double own, const std::string& where) {
    if (own <= error) return;
    error = own;
    text = std::isfinite(own) ? fmt::format("is off by {:.0f}%{}", own * 100, where)
                              : "differs where the reference is 0";
  }
};

// The error that says whether an output is ruined, and the one that says whether it is sound.
std::pair<Finding, Finding> findings_in(const OutputTally& tally, bool is_unread_on_real_data) {
  Finding ruin;
  Finding doubt;
  for (const auto& [name, sums, is_masked] : tally.errors().parts()) {
    const std::string where = name.empty() ? "" : " in " + name;
    doubt.note(sums.error(), where);
    // Unlikely answers may be rounded away, and any huge negative score masks as well as another.
    const bool may_be_harmless =
        is_masked || (sums.extent.may_be_probabilities() && sums.largest_error < kGrossError);
    const bool has_enough_values = sums.count >= kFewestValues;
    if ((is_unread_on_real_data || !may_be_harmless) && (name.empty() || has_enough_values))
      ruin.note(sums.error(), where);
    // Beside a large offset, losing all variation is a small error.
    const double spread = sums.squares - (sums.sum * sums.sum / std::max(sums.count, 1.0));
    if (spread <= 1e-10 * sums.squares) continue;
    const double of_spread = std::sqrt(sums.error_squares / spread);
    doubt.note(of_spread, " of its spread" + where);
    if (is_unread_on_real_data && !may_be_harmless && has_enough_values)
      ruin.note(of_spread, " of its spread" + where);
  }
  if (is_unread_on_real_data) ruin.note(tally.worst_sample_error(), " in one data set");
  return {ruin, doubt};
}

std::optional<bool> keeps_enough(std::optional<double> low, std::optional<double> high,
                                 std::optional<double> effective_answers) {
  // One answer may have been a near tie.
  if (high && *high < kLeastAgreement && effective_answers > 1) return false;
  return low >= kLeastAgreement ? std::optional(true) : std::nullopt;
}

// If the answers cannot tell, `open` says why.
std::optional<bool> task_verdict(const Agreement& answers, bool is_within_tolerance, Words& open) {
  if (loses_a_class_or_floods(answers, kLeastAgreement)) return false;
  if (is_within_tolerance && answers.agreement == 1) return true;
  const auto is_kept =
      keeps_enough(answers.agreement_low, answers.agreement_high, answers.effective_answers);
  if (is_kept) return is_kept;
  open.push_back(
      answers.agreement
          ? fmt::format(
                "so few answers cannot show whether it keeps {:g}% of them; give more --data",
                kLeastAgreement * 100)
          : "the reference gives no answer on this data; give other --data");
  return std::nullopt;
}

// Sets the problem of each ruined output. Returns false for a mismatch, and else leaves in `open`
// why the data shows no match, if it does not.
bool judge_rounded(std::span<const OutputTally> tallies, const AccuracyCase& one,
                   const Standard& standard, OutputCheck& check, Words& open) {
  const Agreement& answers = one.answers;
  const bool is_real = !standard.is_generated;
  const bool is_close = std::ranges::all_of(tallies, &OutputTally::is_within_tolerance);
  if (is_close && standard.own == standard.reference) return true;
  std::optional<bool> by_task;
  if (is_real && answers.task) {
    check.decided_by = "task";
    by_task = task_verdict(answers, is_close, open);
  }
  if (!is_real)
    open.emplace_back(
        "at lower precision, generated inputs can show only gross damage, and they show none; give "
        "--data");
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const OutputAccuracy& figures = one.outputs[i];
    const bool is_read = figures.is_read == true;
    if (figures.is_identical != false || figures.problem || figures.rows_vary == true ||
        (is_read && by_task) || std::ranges::count(standard.states, tallies[i].name()) > 0)
      continue;
    auto [ruin, doubt] = findings_in(tallies[i], is_real && !is_read);
    if (figures.top_1_agreement && !figures.is_class_scores && !is_signal(figures)) {
      const auto kept = keeps_enough(figures.top_1_agreement_low, figures.top_1_agreement_high,
                                     figures.effective_rows);
      const std::string text =
          fmt::format("keeps only {} of its values", share_text(*figures.top_1_agreement));
      ruin = {is_real && kept == false ? 1.0 : 0.0, text};
      doubt = {kept == true ? 0.0 : 1.0, text};
    }
    if (ruin.error > kGrossError) {
      check.outputs[i].problem = ruin.text;
      check.outputs[i].skipped.reset();
    } else if (is_real && !is_read && doubt.error > kSlightError) {
      open.push_back(fmt::format(
          "'{}' {}, and no task says whether that matters; name one with --task, or give --atol",
          figures.output.name, doubt.text));
    }
  }
  return by_task != false;
}

std::string lost_classes_text(const Agreement& answers) {
  Words names;
  for (const LostClass& lost : answers.lost_classes)
    names.push_back(fmt::format("'{}' ({} of {} kept)", lost.name, lost.kept, lost.answers));
  return fmt::format("the class{} {}", names.size() > 1 ? "es" : "", list_text(names));
}

}  // namespace

CheckedOutputs verdict_on(std::span<const OutputTally> tallies, AccuracyCase figures,
                          const Standard& standard) {
  CheckedOutputs checked{.check = {.reference = "baseline",
                                   .decided_by = standard.is_tolerance() ? "tolerance" : "error",
                                   .data_sets_checked = figures.samples,
                                   .worst_samples = std::move(figures.worst_samples)},
                         .answers = figures.answers};
  OutputCheck& check = checked.check;
  bool has_evidence = false;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const OutputError& error = check.outputs.emplace_back(tallies[i].error(figures.outputs[i]));
    // Beside empty boxes, a count of 0 is no evidence either.
    has_evidence = has_evidence || (!error.skipped && !tallies[i].survey().is_lone_zero());
  }
  Words open;
  const bool is_kept =
      standard.is_tolerance() || judge_rounded(tallies, figures, standard, check, open);
  const OutputError worst = std::ranges::max(check.outputs, {}, [](const OutputError& error) {
    return std::pair(error.is_mismatch(), error.max_abs_error);
  });
  check.data_set =
      check.decided_by == "task" && !worst.is_mismatch() && !check.worst_samples.empty()
          ? check.worst_samples.front().sample
          : worst.worst_data_set.value_or(0);
  const Words blank = reasons_for_skipping(check.outputs);
  if (!is_kept || worst.is_mismatch()) {
    checked.match = false;
  } else if (!has_evidence && !blank.empty()) {
    const bool is_random =
        std::ranges::all_of(tallies, [](auto& one) { return one.survey().is_random; });
    check.skipped =
        "in the reference, " + list_text(blank) + (is_random ? "" : "; try other data with --data");
  } else if (!open.empty()) {
    check.skipped = open.front();
  } else {
    checked.match = true;
  }
  return checked;
}

bool loses_a_class_or_floods(const Agreement& answers, double limit) {
  const auto added = static_cast<double>(answers.answers_added.value_or(0));
  const auto kept = static_cast<double>(answers.answers_kept.value_or(0));
  const double rows = answers.answers > 0U ? answers.effective_answers.value_or(added) : added;
  return !answers.lost_classes.empty() ||
         (added > 0 && rows > 1 && share_interval(kept / (kept + added), rows).high < limit);
}

int decimals_for(double share) {
  constexpr int kMostDecimals = 6;
  const double gap = std::min(std::abs(share), std::abs(1 - share)) * 100;
  int decimals = 1;
  while (gap > 0 && decimals < kMostDecimals && gap * std::pow(10, decimals) < 1) ++decimals;
  return decimals;
}

std::string share_text(double share) {
  return fmt::format("{:.{}f}%", share * 100, decimals_for(share));
}

std::string agreement_text(const Agreement& answers) {
  const std::string noun = answers.answers_are.value_or("answers");
  const std::uint64_t added = answers.answers_added.value_or(0);
  if (!answers.agreement)
    return added > 0 ? fmt::format("gives {} {} where the reference gives none", added, noun) : "";
  const std::string share = share_text(*answers.agreement);
  const std::string interval =
      fmt::format("95% interval {} to {}", share_text(answers.agreement_low.value_or(0)),
                  share_text(answers.agreement_high.value_or(1)));
  std::string text =
      answers.answers && answers.answers_kept
          ? fmt::format("keeps {} of {} {}", *answers.answers_kept, *answers.answers, noun)
          : fmt::format("keeps {} of the {}", share, noun);
  const std::string figures =
      fmt::format(" ({}{})", answers.answers_kept ? share + ", " : "", interval);
  const std::string adds = added > 0 ? fmt::format(" and adds {}", added) : "";
  // An added word counts against the share, and an added box does not.
  text += answers.task == TaskKind::kText ? adds + figures : figures + adds;
  return answers.lost_classes.empty() ? text : text + ", and LOSES " + lost_classes_text(answers);
}

std::vector<Warning> warnings_about(const Agreement& answers) {
  if (answers.lost_classes.empty()) return {};
  return {{"lost_class", fmt::format("It all but stops giving {}.", lost_classes_text(answers))}};
}

std::vector<Warning> warnings_about(const CheckedOutputs& outputs) {
  std::vector<Warning> warnings = warnings_about(outputs.answers);
  if (const Words reasons = reasons_for_skipping(outputs.check.outputs);
      outputs.match == true && !reasons.empty()) {
    warnings.push_back(
        {"output_not_checked",
         fmt::format("Some outputs could not be checked, because in the reference {}.",
                     list_text(reasons))});
  }
  return warnings;
}

}  // namespace ort_runner
