#include "render/sections/run_sections.hpp"

#include <filesystem>

#include "render/charts.hpp"
#include "render/sections/explanation_sections.hpp"
#include "render/sections/sample_views.hpp"
#include "render/sections/timing_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostInputRows = 200;

void add_notes(const Run& run, Medium medium, Beside place, Section& section) {
  for (const auto& [code, message] : run.outcome.warnings) {
    if (medium == Medium::kTerminal && code.place() == place) section.alert("note", message);
  }
}

std::string provider_text(const Run& run) {
  const std::string& provider = run.config.asked.session.provider;
  if (provider == "cpu") return provider;
  Row parts;
  for (const PlacementResult& part : run.placement) {
    parts.push_back(fmt::format("{} on {}", count_text(part.nodes, "node"), part.provider));
  }
  return fmt::format("{} ({})", provider, joined(parts, ", "));
}

std::string threads_text(const Config& config) {
  const EngineTraits& engine = engine_named(config.asked.runtime.engine);
  if (!engine.has_threads) return fmt::format("1 ({} has no more)", engine.name);
  const SessionSettings& session = config.asked.session;
  const auto text_of = [](const std::optional<std::int64_t>& threads) {
    return threads.value_or(0) == 0 ? "runtime default" : std::to_string(*threads);
  };
  if (session.execution_mode == "parallel") {
    return fmt::format("intra-op: {}, inter-op: {}", text_of(session.threads),
                       text_of(session.inter_op_threads));
  }
  const auto& counted = config.effective.session_threads;
  const bool is_counted = session.threads.value_or(0) == 0 && counted && session.provider == "cpu";
  return is_counted ? fmt::format("{} (runtime default)", *counted) : text_of(session.threads);
}

Field inputs_field(const Run& run) {
  if (run.inputs.empty()) return {"inputs", "none"};
  const InputSettings& asked = run.config.asked.inputs;
  const bool is_random = asked.fill.value_or(Fill::kRandom) == Fill::kRandom;
  const std::string seed = is_random ? fmt::format(" (seed {})", asked.seed) : "";
  const std::size_t sets = run.input_plan.data_sets;
  if (!run.shapes.empty()) {
    return {"inputs", fmt::format("{} shapes in turn{}; the first is shown", sets, seed)};
  }
  if (sets > 1) {
    return {"inputs",
            fmt::format("{} data sets read from files, in turn; the first is shown", sets)};
  }
  if (!asked.archives.empty()) {
    return {"inputs", "read from file " + asked.archives.front(), Field::Style::kVerbatim};
  }
  const auto read = std::ranges::count_if(run.inputs, &InputResult::is_read);
  const auto made = std::ssize(run.inputs) - read;
  if (made == 0) return {"inputs", "read from files"};
  if (read == 0) return {"inputs", "generated" + seed};
  return {"inputs", fmt::format("{} read from file, the other {} generated{}", read, made, seed)};
}

Section setup_section(const Run& run, Medium medium) {
  Section section{"run"};
  section.field("model", model_name(run));
  section.field("runtime", runtime_text(run.system.runtime.value()));
  section.field("provider", provider_text(run));
  section.field("threads", threads_text(run.config));
  if (run.config.asked.io_binding) section.field("binding", "inputs and outputs, beforehand");
  section.field("load time", duration_text(run.load_ms));
  section.add(inputs_field(run));
  if (!run.inputs.empty()) section.add(inputs_table(run.inputs));
  add_notes(run, medium, Beside::kRun, section);
  return section;
}

Figure memory_figure(const Memory& memory) {
  std::vector<Bar> bars;
  const auto add = [&](const char* label, const Reading<std::uint64_t>& bytes, Bar::Tone tone) {
    if (bytes)
      bars.push_back({label, bytes_text(*bytes), 0, static_cast<double>(*bytes), {}, tone});
  };
  add("weights", memory.weights.pss_bytes, Bar::Tone::kPlain);
  add("working set, peak", memory.working_set.peak_bytes, Bar::Tone::kPlain);
  add("working set, retained", memory.working_set.pss_bytes, Bar::Tone::kPlain);
  add("inputs", memory.inputs_bytes, Bar::Tone::kUnsure);
  add("runtime", memory.runtime_bytes, Bar::Tone::kUnsure);
  add("whole process, peak", memory.peak_rss_bytes, Bar::Tone::kUnsure);
  return bar_figure("The model's own share is its weights plus the working set's peak.", bars);
}

Section memory_section(const Run& run, Medium medium) {
  const WeightsMemory& weights = run.memory.weights;
  const WorkingSet& working_set = run.memory.working_set;
  const auto& peak_rss = run.memory.peak_rss_bytes;
  Section section{medium == Medium::kPage ? "memory" : "memory (MiB)"};
  if (!peak_rss) return {section.title, {Field{"not measured:", peak_rss.reason}}};
  if (medium == Medium::kPage) return {section.title, {memory_figure(run.memory)}};
  add_notes(run, medium, Beside::kMemory, section);
  section.add(
      Table{{{"           ", "PSS", "private dirty", "peak"},
             {"weights", mebibytes(weights.pss_bytes), mebibytes(weights.private_dirty_bytes)},
             {"working set", mebibytes(working_set.pss_bytes),
              mebibytes(working_set.private_dirty_bytes), mebibytes(working_set.peak_bytes)}}});
  if (weights.mapped_bytes.value_or(0) > 0) {
    section.field("mapped", fmt::format("{} of weights stay in their file; {} were touched",
                                        mebibytes(weights.mapped_bytes),
                                        mebibytes(weights.mapped_resident_bytes)));
  }
  section.field("peak RSS",
                mebibytes(peak_rss) + " (the whole process, runtime and inputs included)");
  return section;
}

}  // namespace

Document run_document(const Run& run, Medium medium) {
  if (!run.load_ms) return {};
  const Section setup = setup_section(run, medium);
  if (run.latency.sample_count == 0) return {setup};
  Section latency{fmt::format("latency ({}, {})", TimeScale(run.latency.p50_ms).unit(),
                              count_text(run.latency.sample_count, "iteration"))};
  add_notes(run, medium, Beside::kLatency, latency);
  add_latency(run, medium, latency);
  const Section shapes = shapes_section(run);
  const Section cold_start = cold_start_section(run);
  const Section memory = memory_section(run, medium);
  const Section model = model_section(run, medium);
  const Section conditions = conditions_section(run.conditions);
  const Section operators = operators_section(run, medium);
  const Section nodes = nodes_section(run, medium);
  Section advice{"advice"};
  add_advice(run, "", advice);
  if (medium != Medium::kPage) {
    return {setup, latency,    shapes,    cold_start, memory,
            model, conditions, operators, nodes,      advice};
  }
  Section distribution{"distribution"};
  add_distribution(run, distribution);
  return {latency, distribution, shapes, memory, operators, nodes,
          advice,  cold_start,   setup,  model,  conditions};
}

std::string run_verdict(const Run& run) {
  const Latency& latency = run.latency;
  if (latency.sample_count == 0) return "The run ended before anything was measured.";
  std::string times = duration_text(latency.p50_ms) + " and p99 " + duration_text(latency.p99_ms);
  if (!run.shapes.empty()) {
    const auto [fastest, slowest] = std::ranges::minmax_element(
        run.shapes, {}, [](const ShapeResult& shape) { return shape.p50_ms.get(); });
    times = fmt::format("{} at {} and {} at {},", duration_text(fastest->p50_ms),
                        sizes_text(fastest->dims), duration_text(slowest->p50_ms),
                        sizes_text(slowest->dims));
  }
  const auto bytes = run.memory.model_bytes();
  return fmt::format(
      "{}p50 is {} over {} on {}{}.",
      run.outcome.status == Status::kOk ? "" : "The run did not finish. Until then, ", times,
      count_text(latency.sample_count, "inference"), provider_text(run),
      bytes ? ", and the model needs " + bytes_text(*bytes) : "");
}

std::string model_name(const Run& run) {
  return std::filesystem::path(run.model.file.path).filename().string();
}

std::string runtime_text(const RuntimeResult& runtime) {
  return runtime.name + " " + runtime.version;
}

Table inputs_table(const std::vector<InputResult>& inputs) {
  Table table{.text_columns = 3, .heading_rows = 0};
  for (const InputResult& input : first_of(inputs, kMostInputRows)) {
    table.rows.push_back({"  " + input.name, input.dtype, shape_text(input.shape)});
    table.remarks.push_back(input.reason);
  }
  if (inputs.size() > kMostInputRows) {
    table.rows.push_back({fmt::format("  and {} more", inputs.size() - kMostInputRows)});
    table.remarks.emplace_back();
  }
  return table;
}

}  // namespace ort_runner
