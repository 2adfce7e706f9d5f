#include "analysis/judge/verdict.hpp"
#include "analysis/optimize/optimizing_result.hpp"
#include "render/accuracy/accuracy_sections.hpp"
#include "render/charts.hpp"
#include "render/sections/case_sections.hpp"

namespace ort_runner {
namespace {

// What the budget is about, for one candidate.
struct LossAxis {
  std::string title;
  std::function<std::optional<double>(const FileCandidate&)> of;
  double allowed = 0;
};

LossAxis loss_axis(const AccuracyGates& budget) {
  if (budget.max_drop) {
    return {"drop in points",
            [](const FileCandidate& one) -> std::optional<double> {
              if (!one.score) return std::nullopt;
              return 100 * one.score->drop.value_or(0);
            },
            100 * *budget.max_drop};
  }
  if (budget.min_agreement) {
    return {"answers changed, in %",
            [](const FileCandidate& one) -> std::optional<double> {
              if (!one.answers.agreement) return std::nullopt;
              return 100 * (1 - *one.answers.agreement);
            },
            100 * (1 - *budget.min_agreement)};
  }
  const auto error_at = [](double decibels) { return 100 * std::pow(10, -decibels / 20); };
  return {"error, in % of the signal",
          [=](const FileCandidate& one) { return one.sqnr_db ? error_at(*one.sqnr_db) : 0; },
          error_at(budget.min_sqnr_db.value_or(0))};
}

// A few hopeless copies would squeeze all others into a corner, so they sit at the upper edge.
Figure frontier_figure(const std::vector<FileCandidate>& frontier, const AccuracyGates& budget) {
  constexpr double kBudgetsShown = 8;
  const LossAxis axis = loss_axis(budget);
  std::vector<std::pair<const FileCandidate*, Point>> points;
  Scale x{1, 1};
  Scale y{0, std::max(axis.allowed * 1.5, 0.1)};
  const double highest = std::max(kBudgetsShown * axis.allowed, 5.0);
  for (const FileCandidate& one : frontier) {
    const auto loss = axis.of(one);
    if (!one.ratio || !loss || one.samples == 0) continue;
    points.push_back({&one, {*one.ratio, *loss}});
    x = {std::min(x.low, *one.ratio), std::max(x.high, std::min(*one.ratio, 2.0))};
    y = {std::min(y.low, *loss), std::max(y.high, std::min(*loss, highest))};
  }
  x = {x.low * 0.9, x.high * 1.05};
  Plot plot(x, {y.low - (0.04 * y.high), y.high * 1.04});
  plot.draw(Plot::Mark::kDotted, {{x.low, axis.allowed}, {x.high, axis.allowed}}, "the budget");
  plot.flag(1, kOriginal);
  for (const Fate fate : {Fate::kChosen, Fate::kWithinBudget, Fate::kOverBudget, Fate::kRejected,
                          Fate::kNotJudged, Fate::kSlower}) {
    bool is_first = true;
    for (const auto& [one, point] : points) {
      if (one->outcome != fate) continue;
      if (std::exchange(is_first, false)) plot.start_series(name_of(fate));
      plot.note_point(point, fmt::format("{}: {}; {:.2f} on {}", one->number, one->recipe, point.y,
                                         count_text(one->samples, "sample")));
      plot.name_point(point, std::to_string(one->number));
    }
  }
  return plot.figure("Each candidate's loss against its time. Those at an edge may lie beyond it.",
                     {"time, as a share of the original's", axis.title});
}

Table frontier_table(const std::vector<FileCandidate>& frontier, Medium medium) {
  Table table{{{"", "", "", "speed", "weights", "", "drop", "", "budget"},
               {"", "outcome", "recipe", "about", "MiB", "agreement", "points", "samples", "used"}},
              3,
              2,
              {"", ""}};
  for (const FileCandidate& one : frontier) {
    const auto times_as_fast = [](double ratio) { return fmt::format("{:.2f}x", 1 / ratio); };
    const auto whole_percent = [](double share) { return fmt::format("{:.0f}%", share * 100); };
    const bool has_own_line = medium == Medium::kTerminal;
    table.rows.push_back(
        {std::to_string(one.number), name_of(one.outcome), has_own_line ? "" : one.recipe,
         text_or(one.ratio, times_as_fast, ""), one.weight_bytes ? mebibytes(one.weight_bytes) : "",
         text_or(one.answers.agreement, share_text, ""),
         one.score && one.score->drop
             ? fmt::format("{:.1f}", (std::round(*one.score->drop * 1000) / 10) + 0.0)
             : "",
         one.samples > 0 ? std::to_string(one.samples) : "",
         text_or(one.budget_share, whole_percent, "")});
    Words remarks{has_own_line ? one.recipe : "", one.reason.value_or("")};
    std::erase(remarks, "");
    table.remarks.push_back(joined(remarks, ": "));
  }
  drop_empty_columns(table);
  return table;
}

std::string samples_used_text(const Choice& choice) {
  Words parts;
  for (const auto& [count, use] : {std::pair(choice.calibration_samples, "to calibrate"),
                                   {choice.search_samples, "to search"},
                                   {choice.check_samples, "to check"},
                                   {choice.unused_samples, "left out for lack of time"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, use));
  }
  if (choice.files_checked > 1)
    parts.push_back(fmt::format("and the check saw {} files", choice.files_checked));
  return joined(parts, ", ");
}

}  // namespace

Section choice_section(const Comparison& comparison) {
  if (!comparison.choice || !comparison.best || !comparison.best->path) return {};
  const Choice& choice = *comparison.choice;
  const Best& best = *comparison.best;
  Section section{"written"};
  section.field("path", best.path.value_or(""), Field::Style::kVerbatim);
  section.field("recipe", best.recipe.value_or(""));
  section.field("size", fmt::format("{}, against {}", bytes_text(choice.written_bytes),
                                    bytes_text(choice.original_bytes)));
  section.field("chosen for", choice.chosen_for);
  if (const std::string kept = agreement_text(comparison.cases.back().outputs.answers);
      choice.budget && !kept.empty())
    section.field("answers", kept);
  if (choice.budget) section.field("samples", samples_used_text(choice));
  if (best.settings_ratio) {
    section.field("settings",
                  fmt::format("with {}, its {} falls to {:.2f} of this", joined(best.flags, " "),
                              choice.objective == Objective::kMemory ? "memory" : "time",
                              *best.settings_ratio));
  }
  section.field("took",
                fmt::format("{:.0f} s{}", choice.elapsed_ms / 1000,
                            choice.is_cut_short ? "; a longer --time-budget would try more" : ""));
  return section;
}

Section frontier_section(const Comparison& comparison, Medium medium) {
  if (!comparison.frontier || comparison.frontier->empty() || !comparison.choice) return {};
  Section section{"search (rough figures)"};
  if (const auto& budget = comparison.choice->budget; budget && medium == Medium::kPage)
    section.add(frontier_figure(*comparison.frontier, *budget));
  section.add(frontier_table(*comparison.frontier, medium));
  const auto is_made = [](const FileCandidate& one) { return one.outcome != Fate::kFailed; };
  if (std::ranges::any_of(*comparison.frontier, is_made))
    section.field("another", "to write one of these, give the same command --pick N --from REPORT");
  return section;
}

}  // namespace ort_runner
