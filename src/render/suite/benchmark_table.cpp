#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/history/figures.hpp"
#include "render/accuracy/accuracy_sections.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/sections/tensor_lists.hpp"
#include "render/suite/suite_sections.hpp"

namespace ort_runner {
namespace {

std::string generation_note(const Generation& generation) {
  return fmt::format("{} after {}: {}", count_text(generation.new_tokens, "token"),
                     generation.prompt_tokens, generation_clause(generation));
}

// Adds the work that was timed, and the figures that have no column.
Words notes_of(const Run& run, Words notes) {
  if (run.latency.sample_count == 0) return notes;
  if (run.generations.size() == 1) notes.push_back(generation_note(run.generations.front()));
  if (!run.shapes.empty()) {
    notes.emplace_back("all shapes pooled");
  } else if (std::string sizes = input_sizes_text({&run}, Detail::kBrief);
             !sizes.empty() && !run.generation) {
    notes.push_back(std::move(sizes));
  }
  if (run.config.asked.session.provider != "cpu") notes.push_back("on " + provider_text(run));
  if (const std::string& engine = run.config.asked.runtime.engine;
      engine != RuntimeSettings().engine)
    notes.push_back("with " + engine);
  if (run.real_time && run.real_time->factor)
    notes.push_back("real-time factor " + factor_text(*run.real_time->factor));
  if (const auto& pacing = run.pacing) {
    notes.push_back(
        fmt::format("{} of {} deadlines missed", pacing->missed_deadlines, pacing->calls_due));
  }
  return notes;
}

void add_accuracy_notes(const AccuracyCase& one, const Change* change, Words& notes) {
  if (one.has_failed()) return;
  if (one.score) {
    const bool has_moved =
        change != nullptr && change->baseline_score && change->baseline_score != one.score->value;
    notes.push_back(share_text(one.score->value) + " right" +
                    (has_moved ? ", from " + share_text(*change->baseline_score) : ""));
  }
  if (one.language && one.language->perplexity)
    notes.push_back(fmt::format("perplexity {:.4g}", *one.language->perplexity));
  if (const auto& kept = one.answers.agreement)
    notes.push_back(share_text(*kept) + " same answers");
  if (const OutputAccuracy* output = noisiest_output(one))
    notes.push_back("SQNR " + sqnr_cell(*output) + (output->sqnr_db ? " dB" : ""));
}

std::string gates_cell(const Outcome& outcome) {
  const auto has = [&](GateOutcome kind) {
    return std::ranges::count(outcome.gates, kind, &Gate::outcome) > 0;
  };
  if (has(GateOutcome::kNotSettled) && !has(GateOutcome::kFailed))
    return outcome.gate_failures.empty() ? "unsettled" : "UNSETTLED";
  if (!outcome.gate_failures.empty()) return "NOT MET";
  if (has(GateOutcome::kPassed)) return has(GateOutcome::kSkipped) ? "some skipped" : "passed";
  return outcome.gates.empty() ? "" : "skipped";
}

class BenchmarkTable {
 public:
  explicit BenchmarkTable(Medium medium) : medium_(medium) {}

  void add(const Benchmark& benchmark) {
    const std::size_t first_row = table_.rows.size();
    std::visit(Overloaded{[&](const Run& run) {
                            add_run(benchmark.name, run, notes_of(run, doubt_labels(run)),
                                    benchmark.change_of(std::nullopt));
                          },
                          [&](const auto& held) { add_cases(benchmark, held); }},
               benchmark.body);
    table_.rows[first_row].back() = gates_cell(benchmark.outcome());
  }

  Table finish() && {
    drop_empty_columns(table_);
    if (medium_ == Medium::kTerminal && !fits_terminal(table_)) drop_p99();
    return std::move(table_);
  }

 private:
  static constexpr std::size_t kP99Column = 2;
  static constexpr std::size_t kRatioColumn = 4;

  // Whole names matter more.
  void drop_p99() {
    if (table_.rows.front().size() <= kP99Column || table_.rows.front()[kP99Column] != "p99")
      return;
    for (Row& row : table_.rows) row.erase(row.begin() + kP99Column);
  }

  // Only a terminal keeps an indent.
  std::string name_below(const std::string& owner, const std::string& part) const {
    if (medium_ != Medium::kTerminal) return owner + ": " + part;
    return std::string(std::min(owner.find_first_not_of(' '), owner.size()) + 2, ' ') + part;
  }

  Row& add_row(Row row, const Words& notes) {
    row.resize(table_.rows.front().size());
    table_.remarks.push_back(joined(notes, "; "));
    return table_.rows.emplace_back(std::move(row));
  }

  static void set_change(Row& row, const auto& judged) {
    row[kRatioColumn] = text_or(std::optional<double>(judged.ratio), ratio_text);
    row[kRatioColumn + 1] = interval_cell(judged);
    row[kRatioColumn + 2] = name_of(judged.verdict);
  }

  void add_run(const std::string& name, const Run& run, Words notes, const Change* change) {
    if (change != nullptr && !change->differences.empty()) {
      Words settings;
      for (const Difference& difference : change->differences)
        settings.push_back(difference.setting);
      notes.push_back("CHANGED: " + list_text(settings));
    }
    if (change != nullptr && change->answers)
      notes.push_back("against the baseline it " + agreement_text(*change->answers));
    if (change != nullptr && change->answers_not_compared)
      notes.push_back("answers NOT COMPARED: " + *change->answers_not_compared);
    if (change != nullptr && change->is_of_cpu_time.has_value()) {
      notes.emplace_back(change->is_of_cpu_time == true
                             ? "the machine was busy, so the ratio is of CPU time"
                             : "the machine was busy, so the ratio shows nothing");
    }
    if (change != nullptr && change->is_of_one_thread.has_value())
      notes.push_back(moved_cores_note(change->is_of_one_thread == true));
    if (change != nullptr && !change->shape_ratios.empty() &&
        change->shape_ratios.size() < run.shapes.size())
      notes.emplace_back("the ratio is of the shapes that the baseline has too");
    const auto time = [](const std::optional<double>& ms) { return text_or(ms, time_text, "-"); };
    const auto bytes = run.memory.model_bytes();
    Row& row = add_row(
        {name, time(run.latency.p50_ms), time(run.latency.p99_ms), bytes ? mebibytes(bytes) : "-"},
        notes);
    if (change != nullptr) set_change(row, *change);
    for (std::size_t i = 0; i < run.shapes.size(); ++i) {
      const ShapeResult& shape = run.shapes[i];
      const std::string sizes = sizes_text(shape.dims);
      Row& own = add_row(
          {name_below(name, sizes), time(shape.p50_ms), time(shape.p99_ms)},
          i < run.generations.size() ? Words{generation_note(run.generations[i])} : Words());
      if (change == nullptr) continue;
      const auto ratio = std::ranges::find(change->shape_ratios, sizes, &ShapeRatio::shape);
      if (ratio != change->shape_ratios.end()) set_change(own, *ratio);
    }
  }

  template <class Held>
  void add_cases(const Benchmark& benchmark, const Held& held) {
    add_row({benchmark.name}, {name_of(benchmark.kind) + ": " + held.conclusion});
    for (std::size_t i = 0; const auto& one : held.cases) {
      Words notes = findings_of(benchmark, i++);
      if (!std::is_same_v<Held, Accuracy>) notes = notes_of(one.run, std::move(notes));
      add_run(name_below(benchmark.name, one.label), one.run, std::move(notes),
              benchmark.change_of(one.label));
    }
  }

  Medium medium_;
  Table table_{{{"", "p50", "p99", "memory", "over the", "95%", "", ""},
                {"", "", "", "MiB", "baseline", "interval", "verdict", "gates"}},
               1,
               2,
               {"", ""}};
};

}  // namespace

Words findings_of(const Benchmark& benchmark, std::size_t index) {
  if (const auto* run = std::get_if<Run>(&benchmark.body)) return doubt_labels(*run);
  if (const auto* comparison = std::get_if<Comparison>(&benchmark.body))
    return doubt_labels(comparison->cases.at(index));
  const auto& accuracy = std::get<Accuracy>(benchmark.body);
  const AccuracyCase& one = accuracy.cases.at(index);
  Words notes = doubt_labels(accuracy, one);
  add_accuracy_notes(one, benchmark.change_of(one.label), notes);
  return notes;
}

Section benchmarks_section(const Benchmarks& benchmarks, Medium medium) {
  BenchmarkTable table(medium);
  for (const Benchmark& benchmark : benchmarks) table.add(benchmark);
  Section section{"benchmarks", {std::move(table).finish()}};
  for (const Benchmark& benchmark : benchmarks) {
    const Outcome& outcome = benchmark.outcome();
    if (outcome.status != Status::kFailed || !outcome.error) continue;
    section.alert(benchmark.name, failure_text(*outcome.error));
  }
  return section;
}

}  // namespace ort_runner
