#include "render/sections/run_sections.hpp"

#include <filesystem>

#include "render/render.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/tensor_lists.hpp"
#include "render/units.hpp"
#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

void add_notes(const Run& run, Medium medium, Beside place, Section& section) {
  if (medium != Medium::kTerminal) return;
  for (const Warning& warning : run.outcome.warnings) {
    if (warning.code.place() == place && is_noted_in_terminal(run, warning))
      section.alert("note", warning.message);
  }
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
  if (run.data)
    return {"inputs", sets > 1 ? fmt::format("{} data sets in turn; the first is shown", sets)
                               : "one data set"};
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

std::string outputs_text(const Run& run) {
  if (run.config.asked.loop.stream) return "as returned by the last call";
  if (run.input_plan.data_sets <= 1) return "as returned";
  return run.shapes.empty() ? "as returned for the first data set"
                            : "as returned at the first shape";
}

Section setup_section(const Run& run, Medium medium) {
  Section section{"run"};
  section.field("model", model_name(run));
  if (const auto& hub = run.model.hub)
    section.field("from", fmt::format("{} at {}", hub->name, hub->commit));
  section.field("runtime", runtime_text(run.system.runtime.value()));
  section.field("provider", provider_text(run));
  section.field("threads", threads_text(run.config));
  if (run.config.asked.io_binding) section.field("binding", "inputs and outputs, beforehand");
  section.field("load time", load_scale(run).text(run.load_ms));
  for (const Field& field : data_fields(run)) section.add(field);
  section.add(inputs_field(run));
  if (!run.inputs.empty()) section.add(inputs_table(run.inputs));
  if (!run.outputs.empty() && !run.generation) {
    section.field("outputs", outputs_text(run));
    section.add(outputs_table(run.outputs));
  }
  add_notes(run, medium, Beside::kRun, section);
  return section;
}

Section speed_section(const Run& run, Medium medium) {
  const std::size_t count = run.latency.sample_count;
  Section section{run.generation ? fmt::format("generation ({}, {})",
                                               count_text(run.generation->new_tokens, "new token"),
                                               count_text(count, "iteration"))
                                 : fmt::format("latency ({}, {})", latency_scale(run).unit(),
                                               count_text(count, "iteration"))};
  add_notes(run, medium, Beside::kLatency, section);
  (run.generation ? add_generation : add_latency)(run, medium, section);
  return section;
}

Section memory_section(const Run& run, Medium medium) {
  Section section{medium == Medium::kPage ? "memory" : "memory (MiB)"};
  add_notes(run, medium, Beside::kMemory, section);
  add_memory(run.memory, medium, section);
  return section;
}

}  // namespace

Document run_document(const Run& run, Medium medium) {
  if (!run.load_ms) return {};
  const Section setup = setup_section(run, medium);
  const bool is_loop = run.config.asked.loop.is_loop();
  const Section states =
      is_loop ? states_section(folded_states(run.states), medium != Medium::kTerminal) : Section();
  if (run.latency.sample_count == 0) return {setup, states};
  const Section speed = speed_section(run, medium);
  const Section real_time = real_time_section(run);
  const Section stages = stages_section(run);
  const Section shapes = shapes_section(run, latency_scale(run));
  const Section cold_start = cold_start_section(run);
  const Section memory = memory_section(run, medium);
  const Section model = model_section(run, medium);
  const Section conditions = conditions_section(run.conditions, latency_scale(run));
  Document explanation = profile_sections(run, medium);
  Section& advice = explanation.emplace_back(Section{"advice"});
  for (const Advice& one : run.advice) add_advice(one, one.code, advice);
  Document document{setup,  states,     speed,  real_time, stages,
                    shapes, cold_start, memory, model,     conditions};
  if (medium == Medium::kPage) {
    Section distribution{"distribution"};
    if (!run.generation) add_distribution(run, latency_scale(run), distribution);
    document = {speed, real_time, stages, distribution, shapes, memory};
    explanation.insert(explanation.end(), {cold_start, setup, states, model, conditions});
  }
  std::ranges::move(explanation, std::back_inserter(document));
  return document;
}

bool is_noted_in_terminal(const Run& run, const Warning& warning) {
  const Beside place = warning.code.place();
  if (place == Beside::kNothing || warning.code.voids_times() || !run.load_ms) return false;
  return place == Beside::kRun || run.latency.sample_count > 0;
}

std::vector<Field> data_fields(const Run& run) {
  if (!run.data) return {};
  const GivenData& data = *run.data;
  static const KeyValues kNouns{{"pictures", "picture"}, {"sound", "recording"}, {"text", "text"}};
  const char* of_tensors = run.config.asked.loop.stream ? "recording" : "sample";
  std::string text = fmt::format(
      "{} in {}",
      count_text(data.found, kNouns.contains(data.kind) ? kNouns.at(data.kind) : of_tensors),
      list_text(run.config.asked.inputs.data));
  if (data.used < data.found) text = fmt::format("{} of the {}, spread evenly", data.used, text);
  std::vector<Field> fields = preparation_fields(run);
  fields.insert(fields.begin(), {"data", text});
  return fields;
}

std::vector<Field> preparation_fields(const Run& run) {
  if (!run.data) return {};
  const GivenData& data = *run.data;
  std::vector<Field> fields;
  if (data.preparation) fields.push_back({"prepared", *data.preparation});
  if (data.passed_over > 0) {
    fields.push_back(
        {"passed over",
         fmt::format("{}: {}{}", count_text(data.passed_over, "file"),
                     joined(data.passed_over_names, ", "),
                     data.passed_over > data.passed_over_names.size() ? ", ..." : "")});
  }
  return fields;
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

std::string model_name(const Run& run) {
  if (!run.model.folder)
    return std::filesystem::path(with_slashes(run.model.file.path)).filename().string();
  return name_of_model(std::filesystem::path(with_slashes(*run.model.folder)) / "model") +
         if_any(run.model.variant, " ({})");
}

std::string runtime_text(const RuntimeResult& runtime) {
  return runtime.name + " " + runtime.version;
}

}  // namespace ort_runner
