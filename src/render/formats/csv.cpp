#include "analysis/accuracy/accuracy_result.hpp"
#include "render/accuracy/accuracy_sections.hpp"
#include "render/formats/csv_cells.hpp"
#include "render/render.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/sections/tensor_lists.hpp"
#include "render/units.hpp"
#include "result/benchmarks.hpp"
#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

// The row that pools the shapes of a cycle has none, which tells it from theirs.
std::string shape_cell(const Run& run, const ShapeResult* shape) {
  if (shape != nullptr) return csv_cell(sizes_text(shape->dims));
  return run.shapes.empty() && !lacks_set_shapes(run)
             ? csv_cell(input_sizes_text({&run}, Detail::kFull))
             : "";
}

std::string label_of(const Run& run) {
  const std::filesystem::path path = with_slashes(run.model.file.path);
  const std::string name = name_of_model(path);
  return run.model.folder || name == path.stem().string() ? model_name(run) : name;
}

// Why no output was checked, or else which were not.
std::optional<std::string> not_checked_text(const OutputCheck& check) {
  Row left_out;
  for (const OutputError& output : check.outputs) {
    if (output.skipped) left_out.push_back(output.name + " " + *output.skipped);
  }
  return check.skipped || left_out.empty() ? check.skipped : list_text(left_out);
}

// `one` is null outside a comparison.
CsvColumns run_columns(const Result& result, const ComparedCase* one, const Run& run,
                       const ShapeResult* shape) {
  // A shape's row has none of the figures that pool all shapes.
  Run of_shape;
  if (shape != nullptr) {
    of_shape.latency = {.sample_count = shape->sample_count,
                        .p50_ms = shape->p50_ms,
                        .p99_ms = shape->p99_ms,
                        .p50_low_ms = shape->p50_low_ms,
                        .p50_high_ms = shape->p50_high_ms};
  }
  const Run& figures = shape != nullptr ? of_shape : run;
  const auto of_ratio = [&](const auto& part) -> std::string {
    if (one == nullptr) return "";
    if (shape == nullptr) return csv_cell(part(*one));
    const auto own =
        std::ranges::find(one->shape_ratios, sizes_text(shape->dims), &ShapeRatio::shape);
    return own == one->shape_ratios.end() ? "" : csv_cell(part(*own));
  };
  const OutputCheck* check = one != nullptr ? &one->outputs.check : nullptr;
  const Case& asked = run.config.asked;
  Row codes;
  for (const Warning& warning : run.outcome.warnings) codes.push_back(warning.code.name());
  const std::size_t row =
      shape != nullptr ? static_cast<std::size_t>(shape - run.shapes.data()) : 0;
  const bool has_one_prompt =
      shape != nullptr ? row < run.generations.size() : run.generations.size() == 1;
  const Generation* generation = has_one_prompt ? &run.generations[row] : nullptr;
  const GenerationRatio* parting =
      has_one_prompt && one != nullptr && row < one->generation_ratios.size()
          ? &one->generation_ratios[row]
          : nullptr;
  // Later releases add only at the end.
  return {{"label", csv_cell(one != nullptr ? one->label : label_of(run))},
          {"status", csv_cell(name_of(run.outcome.status))},
          {"shape", shape_cell(run, shape)},
          {"p50_ms", csv_cell(figures.latency.p50_ms)},
          {"p50_low_ms", csv_cell(figures.latency.p50_low_ms)},
          {"p50_high_ms", csv_cell(figures.latency.p50_high_ms)},
          {"p90_ms", csv_cell(figures.latency.p90_ms)},
          {"p95_ms", csv_cell(figures.latency.p95_ms)},
          {"p99_ms", csv_cell(figures.latency.p99_ms)},
          {"mean_ms", csv_cell(figures.latency.mean_ms)},
          {"min_ms", csv_cell(figures.latency.min_ms)},
          {"max_ms", csv_cell(figures.latency.max_ms)},
          {"sample_count", csv_cell(figures.latency.sample_count)},
          {"verdict", of_ratio([](const auto& held) { return name_of(held.verdict); })},
          {"ratio", of_ratio([](const auto& held) { return held.ratio; })},
          {"ratio_low", of_ratio([](const auto& held) { return held.ratio_low; })},
          {"ratio_high", of_ratio([](const auto& held) { return held.ratio_high; })},
          {"outputs_match", one != nullptr ? csv_cell(one->outputs.match) : ""},
          {"inferences_per_second", csv_cell(figures.throughput.inferences_per_second)},
          {"missed_deadlines", csv_cell_of(figures.pacing, &Pacing::missed_deadlines)},
          {"cpu_ms", csv_cell(figures.conditions.per_inference.cpu_ms)},
          {"load_ms", csv_cell(median_load_ms(figures))},
          {"first_result_ms", csv_cell(figures.cold_start.median.first_result_ms)},
          {"weights_bytes", csv_cell(figures.memory.weights.total_bytes)},
          {"working_set_peak_bytes", csv_cell(figures.memory.working_set.peak_bytes)},
          {"peak_rss_bytes", csv_cell(figures.memory.peak_rss_bytes)},
          {"parameters", csv_cell(run.model.weights.parameters)},
          {"macs", csv_cell(figures.compute.macs)},
          {"model", csv_cell(run.model.file.path)},
          {"graph_name", csv_cell(run.model.graph_name)},
          {"producer", csv_cell(run.model.producer_name)},
          {"engine", csv_cell(asked.runtime.engine)},
          {"provider", csv_cell(asked.session.provider)},
          {"threads", csv_cell(asked.session.threads)},
          {"runtime_version", csv_cell_of(run.system.runtime, &RuntimeResult::version)},
          {"device", csv_cell(run.system.device)},
          {"cpu", csv_cell(run.system.cpu)},
          {"created_at", csv_cell(result.created_at)},
          {"warnings", csv_cell(joined(codes, " "))},
          {"error", csv_cell_of(run.outcome.error, &ErrorResult::message)},
          {"change_cost_ms", csv_cell_of(shape, &ShapeResult::change_cost_ms)},
          {"gates",
           csv_cell(shape != nullptr
                        ? ""
                        : gates_text(result.outcome(),
                                     one != nullptr ? std::optional(one->label) : std::nullopt))},
          {"inputs_bytes", csv_cell(figures.memory.inputs_bytes)},
          {"load_peak_bytes", csv_cell(figures.memory.load_peak_bytes)},
          {"data_sets", csv_cell(shape != nullptr ? std::size_t{1} : run.input_plan.data_sets)},
          {"outputs_checked_on", csv_cell_of(check, &OutputCheck::ran_on)},
          {"outputs_not_checked", check != nullptr ? csv_cell(not_checked_text(*check)) : ""},
          {"prompt_tokens", csv_cell_of(generation, &Generation::prompt_tokens)},
          {"new_tokens", csv_cell_of(generation, &Generation::new_tokens)},
          {"first_token_ms", csv_cell_of(generation, &Generation::first_token_ms)},
          {"prefill_tokens_per_s", csv_cell_of(generation, &Generation::prefill_tokens_per_s)},
          {"decode_tokens_per_s", csv_cell_of(generation, &Generation::decode_tokens_per_s)},
          {"step_p50_ms", csv_cell_of(generation, &Generation::step_p50_ms)},
          {"step_p99_ms", csv_cell_of(generation, &Generation::step_p99_ms)},
          {"cache_bytes", csv_cell_of(generation, &Generation::cache_bytes)},
          {"cache_mode", csv_cell_of(generation, &Generation::cache_mode)},
          {"cache_check", generation != nullptr ? csv_cell(name_of(generation->cache_check)) : ""},
          {"tokens_part_at", csv_cell_of(parting, &GenerationRatio::tokens_part_at)},
          {"real_time_factor", csv_cell_of(figures.real_time, &RealTime::factor)},
          {"peak_footprint_bytes", csv_cell(figures.memory.peak_footprint_bytes)}};
}

// These end the rows of every table, since a suite's has further columns after a run's.
CsvColumns last_columns(const Run& run, const ShapeResult* shape, const KeyValues* tags) {
  const Memory memory = shape == nullptr ? run.memory : Memory();
  CsvColumns columns{
      {"working_set_all_calls_peak_bytes", csv_cell(memory.working_set.all_calls_peak_bytes)},
      {"growth_bytes_per_call", csv_cell(memory.growth_bytes_per_call)}};
  if (tags != nullptr) columns.insert(columns.begin(), {"tags", csv_cell(tags_text(*tags))});
  return columns;
}

CsvColumns change_columns(const Change* change, const ShapeResult* shape) {
  Change own = change != nullptr && shape == nullptr ? *change : Change();
  if (change != nullptr && shape != nullptr) {
    const auto& all = change->shape_ratios;
    if (const auto found = std::ranges::find(all, sizes_text(shape->dims), &ShapeRatio::shape);
        found != all.end()) {
      own = {.verdict = found->verdict,
             .ratio = found->ratio,
             .ratio_low = found->ratio_low,
             .ratio_high = found->ratio_high};
    }
  }
  Row changed;
  for (const Difference& difference : own.differences) changed.push_back(difference.setting);
  return {{"baseline_p50_ms", csv_cell(own.baseline_p50_ms)},
          {"change_verdict", own.ratio ? csv_cell(name_of(own.verdict)) : ""},
          {"change_ratio", csv_cell(own.ratio)},
          {"change_ratio_low", csv_cell(own.ratio_low)},
          {"change_ratio_high", csv_cell(own.ratio_high)},
          {"changed", csv_cell(joined(changed, " "))}};
}

// Of the case in that place, if the benchmark is about accuracy.
CsvColumns accuracy_columns(const Accuracy* accuracy, std::size_t place) {
  const AccuracyCase* one = accuracy != nullptr ? &accuracy->cases.at(place) : nullptr;
  const auto* noisiest = one != nullptr ? noisiest_output(*one) : nullptr;
  const bool has_score = one != nullptr && one->score;
  return {{"score", has_score ? csv_cell(one->score->value) : ""},
          {"drop", has_score ? csv_cell(one->score->drop) : ""},
          {"top_1_agreement", one != nullptr ? csv_cell(one->answers.agreement) : ""},
          {"sqnr_db", noisiest != nullptr ? csv_cell(noisiest->least_sqnr_db()) : ""}};
}

CsvColumns task_columns_of(const ComparedCase& one) {
  return task_columns(one.outputs.answers, one.outputs.check.task_reason);
}

CsvColumns task_columns_of(const Result& result, std::size_t place) {
  if (const Accuracy* accuracy = result.accuracy())
    return task_columns(accuracy->cases.at(place).answers, accuracy->data.task_reason);
  return result.run() != nullptr ? task_columns_of(ComparedCase())
                                 : task_columns_of(result.comparison().cases.at(place));
}

void add_benchmark_lines(const Benchmark& benchmark, const KeyValues* tags, std::string& text) {
  const Result result = result_of(benchmark);
  const auto* comparison = std::get_if<Comparison>(&result.body);
  const std::vector<LabelledRun> runs = benchmark.runs();
  for (std::size_t place = 0; place < runs.size(); ++place) {
    const LabelledRun& one = runs[place];
    const auto add = [&](const ShapeResult* shape) {
      CsvColumns columns{{"benchmark", csv_cell(benchmark.name)},
                         {"kind", csv_cell(name_of(benchmark.kind))}};
      for (const CsvColumns& more :
           {run_columns(result, comparison != nullptr ? &comparison->cases[place] : nullptr,
                        *one.run, shape),
            change_columns(benchmark.change_of(one.label), shape),
            accuracy_columns(result.accuracy(), place), last_columns(*one.run, shape, tags),
            task_columns_of(result, place)}) {
        columns.insert(columns.end(), more.begin(), more.end());
      }
      for (auto& [heading, cell] : columns) {
        if (heading == "label" && one.label) cell = csv_cell(one.label);
        if (heading == "gates" && shape == nullptr)
          cell = csv_cell(gates_text(result.outcome(), one.label));
      }
      add_csv_line(columns, text);
    };
    add(nullptr);
    for (const ShapeResult& shape : one.run->shapes) add(&shape);
  }
}

}  // namespace

std::string csv_text(const Benchmarks& benchmarks, const KeyValues* tags) {
  std::string text;
  for (const Benchmark& benchmark : benchmarks) add_benchmark_lines(benchmark, tags, text);
  return text;
}

std::string csv_text(const Result& result) {
  const KeyValues* tags = result.tags.empty() ? nullptr : &result.tags;
  if (result.suite() != nullptr) return csv_text(result.suite()->benchmarks, tags);
  if (result.accuracy() != nullptr) {
    return accuracy_csv(*result.accuracy(), result.created_at,
                        tags != nullptr ? std::optional(tags_text(*tags)) : std::nullopt);
  }
  std::string text;
  const auto add_line = [&](const ComparedCase* one, const Run& run, const ShapeResult* shape) {
    CsvColumns columns = run_columns(result, one, run, shape);
    std::ranges::move(last_columns(run, shape, tags), std::back_inserter(columns));
    if (one != nullptr) std::ranges::move(task_columns_of(*one), std::back_inserter(columns));
    add_csv_line(columns, text);
  };
  const auto add = [&](const ComparedCase* one, const Run& run) {
    add_line(one, run, nullptr);
    for (const ShapeResult& shape : run.shapes) add_line(one, run, &shape);
  };
  if (result.run() != nullptr) {
    add(nullptr, *result.run());
  } else {
    for (const ComparedCase& one : result.comparison().cases) add(&one, one.run);
  }
  return text;
}

}  // namespace ort_runner
