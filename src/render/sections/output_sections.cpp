#include "render/sections/case_sections.hpp"

#include "analysis/judge/verdict.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

std::string output_name(const OutputError& output) {
  return output.name + if_any(output.paired_with, " (for {})");
}

std::string output_figures(const OutputError& output) {
  Row parts;
  if (output.mismatches > 0) {
    parts.push_back(fmt::format("{} of {} values beyond atol {:.2g} and rtol {:.2g}",
                                output.mismatches, output.elements, output.atol, output.rtol));
  }
  if (output.nans > 0) parts.push_back(fmt::format("{} NaN", output.nans));
  if (output.infinities > 0) parts.push_back(fmt::format("{} Inf", output.infinities));
  if (output.left_out > 0U)
    parts.push_back(count_text(*output.left_out, "masked value") + " left out");
  // Beside NaN, figures of the finite values alone would read as a match.
  if (output.max_abs_error.value_or(0) == 0) return joined(parts, ", ");
  parts.push_back(if_any(output.max_abs_error, "largest error {:.2g}"));
  parts.push_back(if_any(output.max_rel_error, "relative {:.2g}"));
  parts.push_back(if_any(output.cosine_similarity, "cosine {:.5f}"));
  if (const auto& share = output.top_1_agreement)
    parts.push_back("top-1 agrees " + percent_text(*share));
  if (const auto& share = output.top_k_agreement; share && output.k > 1) {
    parts.push_back(fmt::format("top-{} {}", output.k, percent_text(*share)));
  }
  std::erase(parts, "");
  return joined(parts, ", ");
}

std::string output_summary(const OutputError& output, bool has_changed) {
  std::string text = output_name(output);
  text += if_any(output.problem, " {}");
  const std::string figures = output_figures(output);
  if (!figures.empty()) return text + ": " + figures;
  if (output.is_mismatch()) return text;
  return text + (output.max_abs_error || !has_changed ? ": identical" : ": other values");
}

// Follows "match the baseline's".
std::string data_text(const OutputCheck& check, bool is_match, bool is_identical,
                      std::size_t data_sets) {
  if (!check.ran_on) {  // an early report, whose figures are those of one data set
    if (data_sets < 2) return "";
    return is_match ? fmt::format(" on {} of {} data sets", check.data_sets_checked, data_sets)
                    : fmt::format(" on data set {}", check.data_set);
  }
  if (check.first_mismatched_call) {
    return fmt::format(" on {} of {}, first in call {}{}", check.calls_mismatched.value_or(1),
                       *check.ran_on, *check.first_mismatched_call,
                       if_any(check.first_mismatched_source, " ({})"));
  }
  if (check.calls_checked) return fmt::format(" {} {}", is_match ? "on" : "over", *check.ran_on);
  const std::string source = if_any(check.data_set_source, " ({})");
  if (check.data_sets_checked < 2) return " on " + *check.ran_on + source;
  const std::size_t mismatched = check.data_sets_mismatched.value_or(0);
  std::string text = mismatched > 0
                         ? fmt::format(" on {} of {}", mismatched, *check.ran_on)
                         : fmt::format(" {} {}", is_match ? "on" : "over", *check.ran_on);
  if (!is_identical) text += fmt::format(", worst on data set {}{}", check.data_set, source);
  return text;
}

std::string check_text(const OutputCheck& check, bool is_match, std::size_t data_sets) {
  std::vector<const OutputError*> checked;
  Row left_out;
  for (const OutputError& output : check.outputs) {
    if (output.skipped) left_out.push_back(output.name + " " + *output.skipped);
    if (!output.skipped) checked.push_back(&output);
  }
  const auto worst = std::ranges::max_element(checked, {}, [&](const OutputError* output) {
    return std::tuple(output->is_mismatch(), output->worst_data_set == check.data_set,
                      output->problem.has_value(), output->mismatches, output->max_abs_error);
  });
  const bool is_identical =
      is_match &&
      std::ranges::all_of(check.worst_samples, std::ranges::empty, &WorstSample::output) &&
      std::ranges::all_of(checked, [](const OutputError* output) {
        return output->max_abs_error.value_or(0) == 0;
      });
  std::string text = fmt::format("They {} the {}{}", is_match ? "match" : "DO NOT match",
                                 check.reference == "expected" ? "expected outputs" : "baseline's",
                                 data_text(check, is_match, is_identical, data_sets));
  if (worst != checked.end()) {
    text += fmt::format(". {}{}", checked.size() > 1 ? "The furthest output, " : "",
                        output_summary(**worst, !is_identical));
  }
  return left_out.empty() ? text : text + ". Not checked: " + list_text(left_out);
}

std::string task_text(const CheckedOutputs& outputs) {
  const auto& [match, check, answers] = outputs;
  std::string text =
      fmt::format("It {} on {}. ", agreement_text(answers), check.ran_on.value_or("the data"));
  if (!match) return text + "That is not settled: " + check.skipped.value_or("");
  text += *match ? "They match" : "They DO NOT match";
  if (answers.agreement < 1)
    text += fmt::format(", worst on data set {}{}", check.data_set,
                        if_any(check.data_set_source, " ({})"));
  for (const OutputError& output : check.outputs) {
    if (output.is_mismatch()) return text + ". " + output_summary(output, true);
    if (output.skipped) text += fmt::format(". Not checked: {} {}", output.name, *output.skipped);
  }
  return text;
}

}  // namespace

Section outputs_section(const NamedCases& cases) {
  Section section{"outputs"};
  std::string task;
  for (const auto& [name, one, run] : cases) {
    if (one.has_failed()) continue;
    const auto& [match, check, answers] = one.outputs;
    const std::string kept = agreement_text(answers);
    if (check.decided_by == "task" && !kept.empty()) {
      section.field(name, task_text(one.outputs),
                    match == false ? Field::Style::kAlert : Field::Style::kPlain);
    } else if (!check.skipped) {
      const bool has_changed = answers.agreement.value_or(1) < 1;
      section.field(name,
                    check_text(check, match == true, run.input_plan.data_sets) +
                        (has_changed ? ". It " + kept : ""),
                    match == true ? Field::Style::kPlain : Field::Style::kAlert);
    } else if (&run != &cases.front().run || check.reference == "expected") {
      section.field(
          name, fmt::format("not checked{}: {}", if_any(check.ran_on, " on {}"), *check.skipped));
    }
    if (answers.task == TaskKind::kText && !check.worst_samples.empty()) {
      section.field("",
                    if_any(check.worst_samples.front().reference_answer, "the baseline says: {}"));
      section.field("", if_any(check.worst_samples.front().answer, "this case says:    {}"));
    }
    if (answers.task && check.task_reason)
      task = fmt::format("{}, since {}", name_of(*answers.task), *check.task_reason);
  }
  if (!task.empty()) section.field("task", task);
  return section;
}

}  // namespace ort_runner
