#include "analysis/accuracy/accuracy_result.hpp"
#include "render/accuracy/accuracy_sections.hpp"
#include "render/charts.hpp"

namespace ort_runner {
namespace {

bool is_complete(const AccuracyCase& one, const Accuracy& accuracy) {
  return one.samples == accuracy.samples && !one.has_failed();
}

TimeScale sample_scale(const Accuracy& accuracy) {
  std::optional<double> least;
  for (const AccuracyCase& one : accuracy.cases) {
    if (one.sample_ms) least = std::min(least.value_or(*one.sample_ms), *one.sample_ms);
  }
  return TimeScale(least);
}

Row score_cells(const AccuracyCase& one, bool is_language) {
  if (is_language) {
    const LanguageFigures figures = one.language.value_or(LanguageFigures());
    return {if_any(figures.perplexity, "{:.4g}"), if_any(figures.kl_divergence, "{:.3g}"), ""};
  }
  if (!one.score) return {"", "", ""};
  const TaskScore& score = *one.score;
  if (!score.drop) return {share_text(score.value), "", ""};
  return {share_text(score.value), points_text(*score.drop, score),
          points_text(score.drop_low.value(), score) + " to " +
              points_text(score.drop_high.value(), score)};
}

Table cost_table(const Accuracy& accuracy, const Row& names) {
  const TimeScale time = sample_scale(accuracy);
  const bool is_language = accuracy.cases.front().language.has_value();
  const std::string metric = text_or(accuracy.cases.front().score, metric_text, "");
  const std::size_t gap = metric.rfind(' ');
  const std::string metric_end = metric.starts_with("top-1") ? "right" : metric.substr(gap + 1);
  std::string kept = "answers";
  for (const AccuracyCase& one : accuracy.cases) kept = one.answers.answers_are.value_or(kept);
  Table table{{{"", "time", "", "memory",
                is_language || gap == std::string::npos ? "" : metric.substr(0, gap),
                is_language ? "KL" : "drop", "95%", kept, "SQNR"},
               {"", time.unit(), "ratio", "MiB", is_language ? "perplexity" : metric_end,
                is_language ? "nats" : "points", "interval", "kept", "dB"}},
              1,
              2,
              {"", ""}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const AccuracyCase& one = accuracy.cases[i];
    Row& row = table.rows.emplace_back(Row{names[i]});
    std::string& remark = table.remarks.emplace_back();
    if (!is_complete(one, accuracy))
      remark = fmt::format("ONLY {} of {}", one.samples, count_text(accuracy.samples, "sample"));
    if (!remark.empty() && one.score && one.score->drop) {
      remark += fmt::format(", of which the reference gets {} right",
                            share_text(one.score->value + *one.score->drop));
    }
    if (one.has_failed()) remark = "failed";
    if (!one.has_failed() && one.samples > 0) {
      row.insert(row.end(), {time.number(one.sample_ms), if_any(one.ratio, "{:.2f}"),
                             mebibytes(one.run.memory.model_bytes())});
      std::ranges::move(score_cells(one, is_language), std::back_inserter(row));
      const OutputAccuracy* noisiest = noisiest_output(one);
      row.push_back(text_or(one.answers.agreement, share_text, ""));
      row.push_back(noisiest != nullptr ? sqnr_cell(*noisiest) : "");
    }
    row.resize(table.rows.front().size());
  }
  drop_empty_columns(table);
  return table;
}

struct PlottedFigure {
  std::string name;
  std::function<std::optional<double>(const AccuracyCase&)> of;
};

// The one that says most about the task.
PlottedFigure plotted_figure(const Accuracy& accuracy) {
  using Value = std::optional<double>;
  const AccuracyCase& reference = accuracy.cases.front();
  if (reference.language && reference.language->perplexity) {
    return {"Perplexity (lower is better)", [](const AccuracyCase& one) {
              return one.language ? one.language->perplexity : Value();
            }};
  }
  if (reference.score) {
    return {"The " + metric_text(*reference.score) + " in %", [](const AccuracyCase& one) {
              return one.score ? Value(one.score->value * 100) : Value();
            }};
  }
  if (reference.answers.task) {
    return {"Agreement with the reference in %", [&](const AccuracyCase& one) {
              if (&one == &reference) return Value(100);
              return one.answers.agreement ? Value(*one.answers.agreement * 100) : Value();
            }};
  }
  return {"The lowest SQNR in dB", [](const AccuracyCase& one) {
            const OutputAccuracy* output = noisiest_output(one);
            return output != nullptr ? output->least_sqnr_db() : Value();
          }};
}

void add_cost_plot(const Accuracy& accuracy, Section& section) {
  const PlottedFigure figure = plotted_figure(accuracy);
  const TimeScale time = sample_scale(accuracy);
  std::vector<Point> points;
  Row labels;
  double slowest = 0;
  for (const AccuracyCase& one : accuracy.cases) {
    if (!one.sample_ms || !is_complete(one, accuracy)) continue;
    slowest = std::max(slowest, *one.sample_ms * time.per_ms);
    const auto value = figure.of(one);
    if (!value) continue;
    points.push_back({*one.sample_ms * time.per_ms, *value});
    labels.push_back(shortened(printable(one.label), 24));
  }
  if (points.empty()) return;
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::y);
  const double room = std::max((most.y - least.y) * 0.1, 0.5);
  Plot plot({0, slowest * 1.05}, {least.y - room, most.y + room});
  plot.draw(Plot::Mark::kPoints, points, "A case");
  for (std::size_t i = 0; i < points.size(); ++i) plot.name_point(points[i], labels[i]);
  section.add(
      plot.figure(fmt::format("{} against the time for a sample in {}.", figure.name, time.unit()),
                  {fmt::format("Time for a sample ({})", time.unit()), figure.name}));
}

}  // namespace

std::string sqnr_cell(const OutputAccuracy& figures) {
  if (figures.problem) return "BROKEN";
  if (figures.shows_nothing()) return "n/a";
  if (figures.skipped && !figures.sqnr_db) return "DIFFERS";
  return figures.is_identical == true ? "exact" : if_any(figures.least_sqnr_db(), "{:.1f}");
}

void drop_empty_columns(Table& table) {
  for (std::size_t column = table.rows.front().size(); column-- > 1;) {
    const auto is_empty = [&](const Row& row) { return row[column].empty(); };
    if (!std::ranges::all_of(std::span(table.rows).subspan(table.heading_rows), is_empty)) continue;
    for (Row& row : table.rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    if (column < table.text_columns) --table.text_columns;
  }
}

Section cost_section(const Accuracy& accuracy, Medium medium, Row& names) {
  for (const AccuracyCase& one : accuracy.cases) names.push_back(one.label);
  Section section{"cost and accuracy (the time is for one sample, and rough)"};
  if (medium == Medium::kTerminal && !fits_terminal(cost_table(accuracy, names))) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string number = fmt::format("#{}", i + 1);
      section.field(number, std::exchange(names[i], number));
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const Warning& lost : warnings_about(accuracy.cases[i].answers))
      section.alert(names[i], lost.message);
  }
  if (medium == Medium::kPage) add_cost_plot(accuracy, section);
  section.add(cost_table(accuracy, names));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const AccuracyCase& one = accuracy.cases[i];
    if (const std::string kept = agreement_text(one.answers); !kept.empty() && names.size() > 2)
      section.field(names[i], kept);
    if (one.score && !one.score->others.empty()) {
      Row others;
      for (const auto& [metric, value] : one.score->others)
        others.push_back(metric_text({.metric = metric}) + " " + share_text(value));
      section.field(names[i], joined(others, ", "));
    }
    if (one.batch_size > 1)
      section.field(names[i], fmt::format("ran in batches of {}", one.batch_size));
    if (one.has_failed()) section.alert(names[i], failure_text(one.run.outcome.error.value()));
  }
  return section;
}

}  // namespace ort_runner
