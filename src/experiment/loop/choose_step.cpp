#include "experiment/loop/choose_step.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "experiment/loop/prepare_loop.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

struct FlagUse {
  std::string_view flag;
  bool is_used = false;
};

std::optional<std::string_view> first_used(std::initializer_list<FlagUse> uses) {
  const auto* const used = std::ranges::find_if(uses, &FlagUse::is_used);
  return used == uses.end() ? std::nullopt : std::optional(used->flag);
}

std::optional<std::string_view> flag_about_generation(const Case& measured) {
  return first_used({{"--prompt-tokens", !measured.loop.prompt_tokens.empty()},
                     {"--new-tokens", measured.loop.new_tokens.has_value()},
                     {"--cache", measured.loop.cache.has_value()},
                     {"--max-first-token", measured.limits.first_token_ms.has_value()},
                     {"--min-tokens-per-s", measured.limits.tokens_per_s.has_value()}});
}

// Planning itself turns on --fix-dims for some providers and engines.
bool must_fix_sizes(const Plan& plan) {
  return provider_named(plan.provider()).needs_static_shapes || plan.engine().fixes_every_axis;
}

// No generation can obey these.
std::optional<std::string_view> flag_against_generation(const Plan& plan) {
  const Case& measured = plan.measured;
  return first_used({{"--single-call", measured.loop.single_call},
                     {"--concurrency", measured.schedule.callers > 1},
                     {"--io-binding", measured.io_binding},
                     {"--fix-dims", measured.fix_dims && !must_fix_sizes(plan)}});
}

std::optional<std::string_view> flag_that_feeds_one_call(const InputSettings& inputs) {
  return first_used({{"--dim", !inputs.dims.empty()},
                     {"--shape", !inputs.shapes.empty()},
                     {"--default-dim", inputs.default_dim != 1},
                     {"--sizes smallest or --default-dim",
                      inputs.sizes_are_asked && inputs.sizes == Sizes::kSmallest},
                     {"--input", !inputs.files.empty()},
                     {inputs.data.empty() ? "--inputs" : "--data", !inputs.archives.empty()},
                     {"--value", !inputs.values.empty()},
                     {"--range", !inputs.ranges.empty()},
                     {"--fill", inputs.fill.has_value()},
                     {"--int-fill-max", inputs.int_fill_max.has_value()}});
}

// An archive with none of the states cannot feed one call, so it holds a prompt.
bool archives_hold_prompts(const Plan& plan) {
  NameSet states;
  for (const StatePair& pair : plan.wiring.states) states.insert(pair.input);
  const Words paths = data_paths(plan.measured.inputs.archives);
  if (paths.empty()) return false;
  const NameSet held = names_in_archive(paths.front(), states, {});
  return !held.empty() &&
         std::ranges::none_of(held, [&](const std::string& name) { return states.contains(name); });
}

Warning one_call_of_decoder(std::string_view rest) {
  return {
      "one_call",
      fmt::format("Only one call of this language model is timed, on a made-up cache. {}", rest)};
}

Warning note_on_one_call(const FoundState& found) {
  if (found.takes_tokens) {
    return one_call_of_decoder(
        "For the time to the first token and tokens a second, use --generate.");
  }
  return {"one_call",
          fmt::format("This model {} {} from call to call. Each inference here is one call on the "
                      "same state. To feed it back, add --stream.",
                      found.is_guess ? "may carry" : "carries",
                      count_text(found.states.size(), "state"))};
}

FoundState take_states(Plan& plan) {
  FoundState found = find_state(plan.model(), plan.measured.loop.states);
  plan.wiring.states = found.states;
  return found;
}

// Whether a flag, a file or the model set the length of the prompt.
bool has_given_prompt_length(const Plan& plan) {
  const InputSettings& asked = plan.measured.inputs;
  const Wiring& wiring = plan.wiring;
  if (!plan.measured.loop.prompt_tokens.empty()) return true;
  // Such a decoder starts from one token.
  if (plan.files.stages.front().role == StageRole::kEncoder && wiring.counted.empty()) return true;
  const std::string& name = wiring.counted.empty() ? wiring.prompt : wiring.counted;
  const PlannedInput& prompt = *std::ranges::find_if(
      plan.inputs.inputs, [&](const PlannedInput& input) { return input.recipe.name == name; });
  if (prompt.recipe.is_read() || asked.values.contains(name) || asked.shapes.contains(name))
    return true;
  const std::int64_t length = std::ranges::max(prompt.recipe.shape);
  const auto sets_length = [&](const Axis& axis) {
    const auto dim = asked.dims.find(axis.name);
    if (dim != asked.dims.end()) return dim->second == length;
    return axis.size == length && !wiring.counted.empty();
  };
  return std::ranges::any_of(plan.files.stages, [&](const StageModel& stage) {
    const auto input = std::ranges::find(stage.model.inputs, name, &ValueInfo::name);
    return input != stage.model.inputs.end() &&
           std::ranges::any_of(input->type.axes.value_or(std::vector<Axis>()), sets_length);
  });
}

// Typing --generate asks for its default lengths. Without it, they are sizes of our choosing.
void note_default_lengths(Plan& plan) {
  // Such an axis has a note of the same kind, whose cure includes --generate.
  const auto has_typical_axis = [](const PlannedInput& input) {
    return std::ranges::count(input.open_axes, SizeOrigin::kTypical, &OpenAxis::origin) > 0;
  };
  if (!has_given_prompt_length(plan) &&
      std::ranges::none_of(plan.inputs.inputs, has_typical_axis)) {
    plan.warnings.push_back({"typical_sizes",
                             "The prompt has a typical length, and yours may differ. Set yours, "
                             "as in --prompt-tokens N"});
  }
  if (plan.measured.loop.new_tokens) return;
  plan.warnings.push_back(
      {"typical_new_tokens",
       fmt::format("{} new tokens are typical, and yours may differ. Set yours, as in "
                   "--new-tokens N",
                   plan.wiring.new_tokens)});
}

// If it throws, the plan is as it was.
void plan_generation_in_place(Plan& plan, const Plan* baseline) {
  Plan loop = plan;
  loop.measured.loop.generate = true;
  read_for_generation(loop.measured.model, loop.files);
  plan_as_loop(loop, baseline);
  loop.warnings.push_back(
      {"generates",
       fmt::format("This model generates tokens in a loop, so each sample is a whole generation, "
                   "as with --generate. To time one call, {}.",
                   plan.files.stages.size() > 1 ? "name one of its files, and add --single-call"
                                                : "add --single-call")});
  note_default_lengths(loop);
  plan = std::move(loop);
}

// For a flag or a folder that leaves no other choice.
void generate_or_refuse(Plan& plan, const Plan* baseline, const std::string& why) {
  if (const auto flag = flag_against_generation(plan))
    throw bad_input("{}, and {} is for one call. Leave one of the two out.", why, *flag);
  if (!plan.engine().generates) {
    throw bad_input("{}, which --engine {} cannot run. Use --engine {}.", why, plan.engine().name,
                    kEngines.front().name);
  }
  plan_generation_in_place(plan, baseline);
}

// Whole sentences.
std::optional<std::string> obstacle_to_generating(const Plan& plan) {
  if (const auto flag = flag_that_feeds_one_call(plan.measured.inputs);
      flag && !archives_hold_prompts(plan)) {
    return fmt::format(
        "That is because {} sets the inputs of one call. For the time to the first token and "
        "tokens a second, add --generate.",
        *flag);
  }
  if (!plan.engine().generates) {
    return fmt::format("--engine {} cannot generate; --engine {} can.", plan.engine().name,
                       kEngines.front().name);
  }
  if (!must_fix_sizes(plan)) return std::nullopt;
  return fmt::format(
      "The provider {} needs fixed sizes. If this model has them in every step, add --generate.",
      plan.provider());
}

}  // namespace

void note_one_call(Plan& plan) {
  if (plan.files.stages.size() > 1) {
    Words files;
    for (const StageModel& stage : plan.files.stages) files.push_back(stage.name);
    throw bad_input(
        "'{}' is a model of several files ({}), which only --generate chains. For one call, name "
        "one of the files, with --single-call.",
        plan.measured.model, list_text(files));
  }
  if (const FoundState found = take_states(plan); !found.states.empty())
    plan.warnings.push_back(note_on_one_call(found));
}

bool generate_unasked(Plan& plan, const Plan* baseline) {
  const auto about_generation = flag_about_generation(plan.measured);
  if (!about_generation && flag_against_generation(plan)) {
    note_one_call(plan);
    return false;
  }
  if (plan.files.stages.size() > 1) {
    generate_or_refuse(plan, baseline,
                       about_generation
                           ? fmt::format("{} is about a generation", *about_generation)
                           : fmt::format("'{}' needs a generation", plan.measured.model));
    return true;
  }
  const FoundState found = take_states(plan);
  if (about_generation && !found.takes_tokens) {
    throw bad_input(
        "{} is about a generation, but '{}' does not take tokens and a cache, and give scores for "
        "the next token. Leave the flag out, or add --generate to learn what is missing.",
        *about_generation, plan.measured.model);
  }
  if (about_generation) {
    generate_or_refuse(plan, baseline, fmt::format("{} is about a generation", *about_generation));
    return true;
  }
  if (found.states.empty()) return false;
  if (!found.takes_tokens) {
    plan.warnings.push_back(note_on_one_call(found));
    return false;
  }
  std::optional<std::string> obstacle = obstacle_to_generating(plan);
  try {
    if (!obstacle) plan_generation_in_place(plan, baseline);
  } catch (const Error& error) {
    obstacle = fmt::format("It cannot generate: {}", error.what());
  }
  if (obstacle) plan.warnings.push_back(one_call_of_decoder(*obstacle));
  return !obstacle;
}

bool could_be_one_call(const Plan& plan) {
  const auto is_unasked = [](const Warning& warning) { return warning.code.is("generates"); };
  return plan.files.stages.size() == 1 && !flag_about_generation(plan.measured) &&
         std::ranges::any_of(plan.warnings, is_unasked);
}

void explain_one_call(std::string_view reason, Plan& plan) {
  for (Warning& warning : plan.warnings) {
    if (warning.code.is("one_call")) warning = one_call_of_decoder(reason);
  }
}

}  // namespace ort_runner
