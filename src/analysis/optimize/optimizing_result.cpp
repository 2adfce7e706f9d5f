#include "analysis/optimize/optimizing_result.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/layers/cure_results.hpp"
#include "analysis/warnings/changed_file.hpp"

namespace ort_runner {
namespace {

const FileCandidate* chosen_in(const std::vector<FileCandidate>& frontier) {
  const auto found = std::ranges::find(frontier, Fate::kChosen, &FileCandidate::outcome);
  return found == frontier.end() ? nullptr : &*found;
}

std::string name_of_output(const Best& best) {
  return std::filesystem::path(best.path.value_or("")).filename().string();
}

std::string speed_clause(const Speed& speed) {
  const std::string interval =
      speed.ratio_low ? fmt::format(" (95% interval {:.2f} to {:.2f})",
                                    1 / speed.ratio_high.value_or(1), 1 / *speed.ratio_low)
                      : "";
  const double gain = 1 / speed.ratio.value_or(1);
  if (speed.verdict == Verdict::kUndecided)
    return fmt::format("may be no faster than the original, at {:.2f} times its speed{}", gain,
                       interval);
  return speed.is_of_tokens
             ? fmt::format("makes {:.2f} times the original's tokens a second{}", gain, interval)
             : fmt::format("is {:.2f} times as fast as the original{}", gain, interval);
}

std::string gain_clause(const Comparison& result, const Choice& choice) {
  const ComparedCase& written = result.cases.back();
  std::string speed = speed_clause(speed_of(written, result.judging.margin));
  const auto before = result.cases.front().run.memory.model_bytes();
  const auto after = written.run.memory.model_bytes();
  if (choice.objective == Objective::kMemory && before && after)
    return fmt::format("needs {} in place of {}, {}", memory_text(*after), memory_text(*before),
                       speed);
  if (choice.objective != Objective::kSize) return speed;
  return fmt::format("takes {} in place of {}, {}", bytes_text(choice.written_bytes),
                     bytes_text(choice.original_bytes), speed);
}

std::string loss_clause(const Agreement& answers, const std::optional<TaskScore>& score,
                        const std::optional<double>& sqnr_db, const AccuracyGates& budget) {
  Words parts;
  if (budget.max_drop && score && score->drop)
    parts.push_back(fmt::format("has a drop in {} of {}", metric_text(*score), drop_text(*score)));
  if (answers.agreement && (budget.min_agreement || parts.empty()))
    parts.push_back(agreement_text(answers));
  if (sqnr_db && (budget.min_sqnr_db || parts.empty()))
    parts.push_back(fmt::format("has an SQNR of {:.1f} dB", *sqnr_db));
  return parts.empty() ? "gives the same outputs" : fmt::format("{}", fmt::join(parts, " and "));
}

std::string budget_clause(const Choice& choice, const AccuracyGates& budget) {
  const auto with = [&](GateOutcome outcome) {
    return std::ranges::find(choice.budget_gates, outcome, &Gate::outcome);
  };
  if (with(GateOutcome::kFailed) != choice.budget_gates.end())
    return "which is OVER the budget of " + budget_text(budget);
  const auto open = with(GateOutcome::kNotSettled);
  if (open == choice.budget_gates.end())
    return "which is within the budget of " + budget_text(budget);
  if (!open->samples_to_settle) return "but the budget is not settled: " + open->message;
  const std::string past = "but the interval reaches past the budget of " + budget_text(budget);
  if (!choice.samples_to_settle) return past + ", and no number of samples would settle that";
  return fmt::format("{}; about {} samples{} would settle that", past, *choice.samples_to_settle,
                     choice.unused_samples > 0 ? " and a longer --time-budget" : "");
}

std::string cost_clause(const Comparison& result, const Choice& choice) {
  const ComparedCase& written = result.cases.back();
  if (!choice.budget) {
    return fmt::format("its outputs {} on {}. With --data, quantised copies are tried too",
                       written.outputs.match == true ? "match" : "were NOT shown to match",
                       written.outputs.check.ran_on.value_or("generated inputs"));
  }
  return fmt::format(
      "on {} that the search never saw it {}, {}", count_text(choice.check_samples, "sample"),
      loss_clause(written.outputs.answers, written.score, written.sqnr_db, *choice.budget),
      budget_clause(choice, *choice.budget));
}

std::string miss_sentence(const FileCandidate& miss, const Choice& choice) {
  const std::string speed =
      miss.ratio ? fmt::format(" is about {:.2f} times as fast", 1 / *miss.ratio) : "";
  std::string text =
      fmt::format(" The nearest miss is number {} ({}): it{}", miss.number, miss.recipe, speed);
  const char* link = miss.ratio ? ", but" : "";
  if (miss.reason) return fmt::format("{}{} {}.", text, link, *miss.reason);
  if (miss.outcome != Fate::kOverBudget || !choice.budget) return text + ".";
  const AccuracyGates& budget = *choice.budget;
  const bool is_past = (budget.max_drop && miss.score && miss.score->drop > budget.max_drop) ||
                       (miss.answers.agreement && miss.answers.agreement < budget.min_agreement) ||
                       (miss.sqnr_db && miss.sqnr_db < budget.min_sqnr_db);
  return fmt::format("{}{} on {} it {}{}.", text, link, count_text(miss.samples, "sample"),
                     loss_clause(miss.answers, miss.score, miss.sqnr_db, budget),
                     is_past ? "" : ", which leaves too little margin for chance");
}

// What the first sentence must not leave out.
std::string reservations(const Comparison& result, const Choice& choice) {
  Words flags;
  for (const Gate& gate : result.cases.back().run.outcome.gates) {
    if (gate.outcome == GateOutcome::kFailed && std::ranges::count(flags, gate.flag) == 0)
      flags.push_back(gate.flag);
  }
  std::string text = flags.empty() ? "" : "; it FAILS " + list_text(flags);
  if (!choice.unjudged_outputs.empty())
    text += "; outside the budget, it has an SQNR of " + list_text(choice.unjudged_outputs);
  return text;
}

std::string kept_conclusion(const Comparison& result, const Choice& choice, const Best& best) {
  const char* better = choice.objective == Objective::kLatency ? "faster" : "smaller and as fast";
  std::string why =
      fmt::format("no file was found that is {} {}", better,
                  choice.budget ? "within the budget of " + budget_text(*choice.budget)
                                : "with the same outputs");
  if (choice.is_cut_short) {
    why = choice.nearest_miss ? why + " before --time-budget ran out"
                              : "--time-budget ran out before any copy could be judged";
  }
  if (result.outcome.status == Status::kInterrupted) why = "the search was interrupted first";
  std::string text = fmt::format("Keep the original: {}, so '{}' is a copy of it{}.", why,
                                 name_of_output(best), reservations(result, choice));
  if (const auto& miss = choice.nearest_miss)
    text += miss_sentence(result.frontier.value().at(*miss - 1), choice);
  return choice.budget ? text : text + " With --data, quantised copies are tried too.";
}

std::string optimizing_conclusion(const Comparison& result, const Choice& choice,
                                  const Best& best) {
  if (was_stopped_by_a_file(result.outcome.warnings)) return kStoppedByAFile;
  if (!best.path && result.outcome.status == Status::kInterrupted)
    return "The command was interrupted, and wrote nothing.";
  if (!best.path) return "The original could not be measured, so nothing was written.";
  const FileCandidate* chosen = chosen_in(result.frontier.value());
  if (chosen == nullptr) return kept_conclusion(result, choice, best);
  if (result.cases.size() > 1) {
    return fmt::format("'{}' {}, and {}{}.", name_of_output(best), gain_clause(result, choice),
                       cost_clause(result, choice), reservations(result, choice));
  }
  return fmt::format(
      "The search was interrupted, so '{}' is the best so far and has NOT BEEN CHECKED: in the "
      "search it was about {:.2f} times as fast as the original. --pick {} checks it.",
      name_of_output(best), 1 / chosen->ratio.value_or(1), chosen->number);
}

// To two digits, which is all that such a forecast has.
std::uint64_t rounded_up(double count) {
  const double unit = std::pow(10, std::max(std::floor(std::log10(count)) - 1, 0.0));
  return static_cast<std::uint64_t>(std::ceil(count / unit) * unit);
}

std::string stage_text(const StageMix& stage) {
  Words parts;
  for (const auto& [to, nodes] : stage.given_back)
    parts.push_back(
        fmt::format("{} in {}", count_text(nodes.size(), "node"), to.value_or("float")));
  return parts.empty() ? stage.recipe
                       : fmt::format("{}, with {}", stage.recipe, fmt::join(parts, " and "));
}

}  // namespace

void note_check(const Accuracy& check, const std::optional<std::string>& why_rejected,
                std::size_t set_aside, ComparedCase& written, Choice& choice) {
  const AccuracyCase& figures = check.cases.back();
  choice.check_samples = check.samples;
  std::vector<Gate>& gates = choice.budget_gates = accuracy_gates(check, figures);
  if (why_rejected) {
    gates.front().outcome = GateOutcome::kFailed;
    gates.front().message = fmt::format("'{}' {}", figures.label, *why_rejected);
  }
  double needed = 0;
  for (const Gate& gate : gates) needed = std::max(needed, gate.samples_to_settle.value_or(0));
  // The check gets half of what calibration leaves.
  if (needed > 0)
    choice.samples_to_settle = rounded_up(static_cast<double>(set_aside) + (2 * needed));
  for (const OutputAccuracy& output : figures.outputs) {
    if (!check.limits.min_sqnr_db && output.is_read == false && output.least_sqnr_db() &&
        std::pow(10, -*output.least_sqnr_db() / 10) > kNegligibleError)
      choice.unjudged_outputs.push_back(sqnr_text(output));
  }
  const auto open = std::ranges::find(gates, GateOutcome::kNotSettled, &Gate::outcome);
  written.outputs = {
      .check = {.reference = "baseline",
                .ran_on = count_text(check.samples, "sample") + " that the search never saw",
                .decided_by = figures.answers.task ? "task" : "error",
                .task_reason = check.data.task_reason,
                .data_sets_checked = check.samples,
                .worst_samples = figures.worst_samples},
      .answers = figures.answers};
  if (why_rejected || open == gates.end()) {
    written.outputs.match = !why_rejected;
  } else {
    written.outputs.check.skipped = open->message;
  }
  written.score = figures.score;
  if (const OutputAccuracy* noisiest = noisiest_output(figures))
    written.sqnr_db = noisiest->least_sqnr_db();
}

void move_paths(const std::string& from, const std::string& to, Run& run) {
  const auto move = [&](std::string& path) {
    if (path.starts_with(from)) path.replace(0, from.size(), to);
  };
  move(run.model.file.path);
  move(run.config.asked.model);
  if (run.model.folder) move(*run.model.folder);
  for (FileResult& file : run.model.external_data) move(file.path);
  for (StageResult& stage : run.stages) move(stage.path);
}

Speed speed_of(const ComparedCase& one, double margin) {
  Speed speed{one.verdict, one.ratio, one.ratio_low, one.ratio_high};
  // After an encoder, the user waits for the whole text.
  const bool has_encoder =
      !one.run.stages.empty() && contains(one.run.stages.front().name, "encoder");
  if (has_encoder || one.generation_ratios.empty()) return speed;
  const GenerationRatio& tokens = one.generation_ratios.front();
  if (!tokens.decode || one.verdict == Verdict::kSlower) return speed;
  Ratio ratio{*tokens.decode};
  if (tokens.decode_low && tokens.decode_high)
    ratio.interval = {*tokens.decode_low, *tokens.decode_high};
  speed = {.is_of_tokens = true};
  set_ratio(speed, ratio, margin);
  return speed;
}

std::string mix_text(const Mix& mix) {
  Words parts;
  for (const StageMix& stage : mix) {
    if (stage.recipe != kOriginal)
      parts.push_back((mix.size() > 1 ? stage.stage + ": " : "") + stage_text(stage));
  }
  return parts.empty() ? kOriginal : fmt::format("{}", fmt::join(parts, "; "));
}

std::string budget_text(const AccuracyGates& budget) {
  Words parts;
  if (const auto& drop = budget.max_drop)
    parts.push_back(fmt::format("{:g} point{}", *drop * 100, *drop == 0.01 ? "" : "s"));
  if (const auto& least = budget.min_agreement)
    parts.push_back(fmt::format("{:g}% agreement", *least * 100));
  if (const auto& least = budget.min_sqnr_db) parts.push_back(fmt::format("{:g} dB", *least));
  return fmt::format("{}", fmt::join(parts, " and "));
}

Comparison optimizing_of(Optimized found, const CompareSettings& settings) {
  // The first two ask for flags of a plain run, and the third takes the labels for a stray array.
  const auto is_beside_the_point = [](const Warning& one) {
    return one.code.is("few_samples") || one.code.is("large_weights") ||
           one.code.is("unused_arrays");
  };
  for (ComparedCase& one : found.cases)
    std::erase_if(one.run.outcome.warnings, is_beside_the_point);
  Comparison result = comparison_of(std::move(found.cases), settings);
  const ComparedCase& written = result.cases.back();
  const FileCandidate* chosen = chosen_in(found.frontier);
  Best best{.label = written.label, .code = session_code(written.run.config)};
  if (found.settings && !found.settings->flags.empty()) {
    best.flags = found.settings->flags;
    best.code = found.settings->code;
    best.settings_ratio = found.settings->ratio;
  }
  if (chosen == nullptr || result.cases.size() > 1) {
    const Speed speed = speed_of(written, settings.margin);
    std::tie(best.ratio, best.ratio_low, best.ratio_high) =
        std::tie(speed.ratio, speed.ratio_low, speed.ratio_high);
  }
  best.path = found.path;
  best.recipe = chosen != nullptr ? chosen->recipe : kOriginal;
  best.kept_original = chosen == nullptr;
  result.best = best;
  result.frontier = std::move(found.frontier);
  result.choice = found.choice;
  Outcome& outcome = result.outcome;
  for (const Warning& warning : found.warnings) {
    if (std::ranges::count(outcome.warnings, warning) == 0) outcome.warnings.push_back(warning);
  }
  if (const auto& stop = found.interrupt) {
    outcome.status = stop->signal != 0 ? Status::kInterrupted : Status::kFailed;
    outcome.error = {name_of(stop->phase), stop->error.what()};
  }
  apply_gates(result);
  result.conclusion = optimizing_conclusion(result, found.choice, best);
  return result;
}

}  // namespace ort_runner
