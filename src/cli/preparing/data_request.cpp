#include "cli/preparing/data_request.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/command_line.hpp"
#include "experiment/accuracy/streams.hpp"
#include "experiment/prepare.hpp"
#include "formats/npz.hpp"
#include "inputs/loop/decoder_wiring.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/timed_samples.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

Json input_request(const ValueInfo& input, const InputSettings& settings) {
  Words axes;
  for (const Axis& axis : input.type.axes.value_or(std::vector<Axis>())) axes.push_back(axis.name);
  const bool has_rank = input.type.axes || settings.shapes.contains(input.name);
  return {{"name", input.name},
          {"type", type_name(input.type.element)},
          {"shape", has_rank ? Json(known_sizes(settings, input)) : Json()},
          {"axes", axes}};
}

// After an encoder, the decoder's own prompt is no part of a sample.
std::vector<ValueInfo> prompt_inputs(Plan plan) {
  read_for_generation(plan.measured.model, plan.files);
  std::deque<StageGraph> graphs;
  for (const StageModel& stage : plan.files.stages) graphs.emplace_back(stage.model);
  const DataNeeds needs = wire_decoder(plan.files, graphs, plan.measured).needs;
  std::vector<ValueInfo> inputs;
  if (!needs.prompt.start) {
    inputs.push_back({needs.prompt.input.name,
                      {ValueKind::kTensor, needs.prompt.input.type.element, std::vector<Axis>(2)}});
  }
  if (needs.counted) inputs.push_back(needs.counted->input);
  for (const DataNeed& need : needs.others) inputs.push_back(need.input);
  return inputs;
}

Json inputs_request(Plan plan) {
  InputSettings& settings = plan.measured.inputs;
  settings.data.clear();
  const bool streams = takes_chunks(plan);
  std::vector<ValueInfo> inputs = plan.model().inputs;
  if (streams) {
    plan.measured.loop.stream = true;
    inputs = chunk_inputs(plan);
    plan_case(plan, nullptr, {});
  } else if (takes_prompts(plan)) {
    inputs = prompt_inputs(plan);
  }
  Json all = Json::array();
  for (const ValueInfo& input : inputs) {
    if (has_given_values(input.name, settings) || input.type.kind != ValueKind::kTensor) continue;
    Json& one = all.emplace_back(input_request(input, settings));
    for (const PlannedInput& chunk : plan.inputs.inputs) {
      if (chunk.recipe.name == input.name) one["planned"] = chunk.recipe.shape;
    }
  }
  return all;
}

Json numbers_of(const std::optional<std::string>& text, std::string_view flag) {
  Json numbers;
  for (const std::string_view part : text ? split(*text, ',') : std::vector<std::string_view>()) {
    const std::string word(trim(part));
    char* end = nullptr;
    const double number = std::strtod(word.c_str(), &end);
    if (word.empty() || *end != 0 || !std::isfinite(number)) {
      throw bad_input("{} {}: expected a number, or one for each channel, as in 0.5,0.5,0.5", flag,
                      shell_word(*text));
    }
    numbers.push_back(number);
  }
  return numbers;
}

Json flags_request(const Case& measured) {
  const Preparing& asked = measured.preparing;
  return {{"processor", asked.processor},
          {"preprocess", asked.preprocess},
          {"mean", numbers_of(asked.mean, "--mean")},
          {"std", numbers_of(asked.deviation, "--std")},
          {"pixel_range", asked.pixel_range},
          {"resize", asked.resize},
          {"channels", asked.channels},
          {"text_column", asked.text_column},
          {"sample_rate", measured.loop.sample_rate},
          {"chunk_ms", measured.loop.chunk_ms}};
}

const char* use_of(const Plan& plan, const Options& options) {
  if (takes_chunks(plan)) return "stream";
  if (!takes_prompts(plan)) return "call";
  const bool has_encoder = plan.files.stages.front().role == StageRole::kEncoder;
  return options.command == kAccuracy && !has_encoder ? "score" : "generate";
}

}  // namespace

bool takes_chunks(const Plan& plan) {
  const LoopSettings& loop = plan.measured.loop;
  if (loop.is_loop() || loop.single_call || plan.files.stages.size() > 1) return loop.stream;
  const FoundState found = find_state(plan.model(), loop.states);
  return !found.states.empty() && !found.takes_tokens &&
         found.states.size() < plan.model().inputs.size();
}

bool takes_prompts(const Plan& plan) {
  const LoopSettings& loop = plan.measured.loop;
  if (loop.is_loop() || loop.single_call) return loop.generate;
  return plan.files.stages.size() > 1 || find_state(plan.model(), loop.states).takes_tokens;
}

Json data_request(const Plan& plan, const Options& options) {
  const InputSettings& settings = plan.measured.inputs;
  const ModelInfo& first = plan.files.stages.front().model;
  Json outputs = Json::array();
  for (const auto& [name, type] : first.outputs)
    outputs.push_back({{"name", name}, {"shape", declared_shape(type)}});
  const auto& labels = options.accuracy.labels;
  return {{"action", "prepare"},
          {"data", settings.data},
          {"labels", labels ? Json(as_typed(*labels, options)) : Json()},
          {"model", first.file.path},
          {"metadata", first.metadata},
          {"outputs", outputs},
          {"use", use_of(plan, options)},
          {"inputs", inputs_request(plan)},
          {"most", settings.most_samples},
          {"most_bytes", settings.most_samples ? Json(kMostTimedBytes) : Json()},
          {"flags", flags_request(plan.measured)}};
}

bool can_take_prepared(const Json& request, const std::string& folder) {
  const NpzArchive sample(data_paths({folder}).front());
  const Words names = sample.names();
  const Json& inputs = request.at("inputs");
  return std::ranges::all_of(inputs, [&](const Json& input) {
    const std::string name = inputs.size() == 1 && names.size() == 1
                                 ? names.front()
                                 : input.at("name").get<std::string>();
    if (std::ranges::count(names, name) == 0) return false;
    if (input.at("shape").is_null()) return true;
    const Shape wanted = input.at("shape");
    const Shape held = sample.rows(name).header().shape;
    // The first axis is the batch, and a recording has its chunks before that.
    return held.size() >= wanted.size() &&
           (wanted.empty() || std::equal(wanted.rbegin(), wanted.rend() - 1, held.rbegin(),
                                         [](std::int64_t size, std::int64_t has) {
                                           return size < 0 || size == has;
                                         }));
  });
}

}  // namespace ort_runner
