#include "inputs/loop/prompt_plan.hpp"

#include <algorithm>
#include <set>

#include "formats/tensor_file.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/plan/value_choice.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "inputs/samples/timed_samples.hpp"
#include "inputs/sizes/shapes.hpp"
#include "inputs/sizes/stated_sizes.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

std::int64_t token_count(const InputRecipe& recipe) {
  return static_cast<std::int64_t>(element_count(recipe.shape).value_or(0));
}

[[noreturn]] void refuse_batch(const InputRecipe& recipe) {
  throw bad_input(
      "--generate times one sequence, but '{}' has the shape {}, which is a batch of several. Give "
      "one.",
      recipe.name, shape_text(recipe.shape));
}

void check_tokens(const PromptNeed& need, std::optional<std::int64_t> length,
                  const InputRecipe& recipe) {
  const std::int64_t count = token_count(recipe);
  if (count == 0) throw bad_input("the prompt '{}' is empty. Give it a token.", recipe.name);
  if (std::ranges::count_if(recipe.shape, [](std::int64_t size) { return size > 1; }) > 1 ||
      (recipe.shape.size() > 1 && need.axis > 0 && recipe.shape.front() > 1)) {
    refuse_batch(recipe);
  }
  if (length && *length != count) {
    throw bad_input(
        "the prompt given for '{}' has {}, but {} are asked for. Drop --prompt-tokens, or the size "
        "that --dim or --shape gives it.",
        recipe.name, count_text(static_cast<std::uint64_t>(count), "token"), *length);
  }
  if (need.fixed_length && *need.fixed_length != count) {
    throw bad_input("'{}' takes exactly {} tokens, not {}. Give a prompt of that length.",
                    recipe.name, *need.fixed_length, count);
  }
  const Tensor tokens = std::move(make_inputs({recipe}).front().tensor);
  for (std::size_t i = 0; i < tokens.count(); ++i) {
    const double token = element_at(tokens, i);
    if (token >= 0 && token < static_cast<double>(need.vocabulary)) continue;
    throw bad_input(
        "the prompt '{}' has the token {}, but the model's vocabulary is 0..{}. Use the ids of "
        "this model's tokeniser.",
        recipe.name, token, need.vocabulary - 1);
  }
}

// Plans one data set.
class SetPlanner {
 public:
  SetPlanner(const DataNeeds& needs, InputSettings settings, std::uint64_t available_bytes,
             std::vector<Warning>& warnings)
      : needs_(needs),
        settings_(std::move(settings)),
        available_bytes_(available_bytes),
        warnings_(warnings) {}

  // The samples of --data, one in each data set.
  InputPlan read_samples() && {
    std::vector<Warning> warned;
    const std::vector<ValueInfo> inputs = inputs_in_archive();
    InputPlan plan = plan_inputs(inputs, settings_for(inputs, settings_), available_bytes_, warned);
    add_plan_warnings(warned, warnings_);
    return plan;
  }

  // `given` is one of those data sets, or else empty.
  InputPlan run(std::optional<std::int64_t> length, std::vector<PlannedInput> given) && {
    plan_.inputs = std::move(given);
    if (!settings_.archives.empty() && settings_.data.empty()) add(inputs_in_archive(), settings_);
    settings_.archives.clear();
    if (needs_.counted) add_tokens(*needs_.counted, std::exchange(length, {}), true);
    add_tokens(needs_.prompt, length, false);
    std::vector<const StageGraph*> stages;
    for (const DataNeed& need : needs_.others) {
      if (std::ranges::count(stages, need.stage) == 0) stages.push_back(need.stage);
    }
    for (const StageGraph* stage : stages) add_others(*stage);
    plan_.axis_sizes = agreed_axis_sizes(plan_.inputs);
    return std::move(plan_);
  }

 private:
  PlannedInput* planned(const std::string& name) {
    const auto found = std::ranges::find_if(
        plan_.inputs, [&](const PlannedInput& input) { return input.recipe.name == name; });
    return found == plan_.inputs.end() ? nullptr : &*found;
  }

  void add(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
           const Graph& graph = {}, const StatedSizes& stated = {}) {
    std::vector<Warning> warned;
    InputPlan part = plan_inputs(inputs, settings_for(inputs, settings), available_bytes_, warned,
                                 graph, stated);
    add_plan_warnings(warned, warnings_);
    std::ranges::move(part.inputs, std::back_inserter(plan_.inputs));
  }

  // A list of tokens needs no batch axis.
  static ValueInfo of_any_shape(ValueInfo input) {
    input.type.axes.reset();
    return input;
  }

  // What can be made without it may be left out of the archive.
  std::vector<ValueInfo> inputs_in_archive() const {
    std::vector<ValueInfo> inputs{of_any_shape(needs_.prompt.input)};
    if (needs_.counted) inputs.push_back(of_any_shape(needs_.counted->input));
    NameSet optional;
    for (ValueInfo& input : inputs) {
      optional.insert(input.name);
      // Each row is a prompt.
      if (!settings_.data.empty()) input.type.axes.emplace(2);
    }
    for (const DataNeed& need : needs_.others) {
      inputs.push_back(need.input);
      if (need.is_mask) optional.insert(need.input.name);
    }
    const std::string path = data_paths(settings_.archives).front();
    if (!is_folder(path)) {
      NameSet names;
      for (const ValueInfo& input : inputs) names.insert(input.name);
      const NameSet held = names_in_archive(path, names, optional);
      // An array of any other name may be the user's text, which random tokens must not replace.
      if (!std::ranges::includes(names, held)) {
        if (needs_.counted) optional.erase(needs_.counted->input.name);
        if (!needs_.prompt.start) optional.erase(needs_.prompt.input.name);
      }
      std::erase_if(inputs, [&](const ValueInfo& input) {
        return optional.contains(input.name) && !held.contains(input.name);
      });
    }
    return inputs;
  }

  std::optional<std::int64_t> length_by_flags(const PromptNeed& need) const {
    const std::string& name = need.input.name;
    if (const auto shape = settings_.shapes.find(name); shape != settings_.shapes.end()) {
      const InputRecipe recipe{.name = name, .shape = shape->second};
      if (need.axis >= recipe.shape.size()) return token_count(recipe);
      if (token_count(recipe) != recipe.shape[need.axis]) refuse_batch(recipe);
      return recipe.shape[need.axis];
    }
    std::optional<std::int64_t> length;
    for (std::size_t axis = 0; axis < rank_of(need.input); ++axis) {
      const auto dim = settings_.dims.find((*need.input.type.axes)[axis].name);
      if (dim == settings_.dims.end()) continue;
      if (axis == need.axis) length = dim->second;
      if (axis != need.axis && dim->second != 1) {
        throw bad_input("--generate times one sequence, so --dim {} must be 1. Drop the flag.",
                        dim->first);
      }
    }
    return length;
  }

  void make_tokens(const PromptNeed& need, std::int64_t length) {
    const std::string& name = need.input.name;
    InputSettings settings = settings_;
    settings.dims.clear();
    settings.shapes.erase(name);
    ValueInfo input = of_any_shape(need.input);
    if (const auto file = settings.files.find(name); file == settings.files.end()) {
      const auto list = settings.values.find(name);
      const auto listed = list == settings.values.end() ? 0 : std::ssize(split(list->second, ','));
      settings.shapes[name] = {1, listed > 1 ? listed : length};
    } else if (!describes_itself(file->second, MappedFile(file->second, "input file").bytes())) {
      input.type.axes.emplace(1);
    }
    add({input}, settings);
    if (has_given_values(name, settings) || settings.fill || settings.int_fill_max) return;
    const Domain any = indices_below(static_cast<double>(need.vocabulary));
    if (!need.start) {
      set_values({{any}}, "tokens of the vocabulary", plan_.inputs.back());
      return;
    }
    ValuePattern pattern{std::vector(static_cast<std::size_t>(length), any)};
    pattern.domains.front() = exactly(static_cast<double>(need.start->value));
    set_values(pattern, "", plan_.inputs.back());
    plan_.inputs.back().reason =
        fmt::format("{}: the first token, {}{}", need.start->value, need.start->source,
                    length > 1 ? "; then tokens of the vocabulary" : "");
  }

  // An encoder is given its tokens as they are, so they need the shape that it declares.
  void add_tokens(const PromptNeed& need, std::optional<std::int64_t> length, bool is_fed) {
    const std::string& name = need.input.name;
    const auto by_flags = length_by_flags(need);
    if (length && by_flags && length != by_flags) {
      throw bad_input("--prompt-tokens and --dim or --shape give '{}' two lengths. Keep one.",
                      name);
    }
    if (!length) length = by_flags;
    const std::int64_t plain = settings_.values.contains(name) ? 1 : need.default_length;
    if (planned(name) == nullptr)
      make_tokens(need, length.value_or(need.fixed_length.value_or(plain)));
    PlannedInput& input = *planned(name);
    check_tokens(need, length, input.recipe);
    input.open_axes.clear();
    if (rank_of(need.input) == input.recipe.shape.size()) input.declared = need.input.type;
    if (!is_fed || !need.input.type.axes) return;
    Shape shape(rank_of(need.input), 1);
    shape.at(need.axis) = token_count(input.recipe);
    input.recipe.shape = std::move(shape);
    input.declared = need.input.type;
  }

  void add_others(const StageGraph& stage) {
    InputSettings settings = settings_;
    std::vector<ValueInfo> inputs;
    Words masks;
    for (const DataNeed& need : needs_.others) {
      const std::string& name = need.input.name;
      if (need.stage != &stage || planned(name) != nullptr) continue;
      inputs.push_back(need.input);
      if (need.is_mask && !has_given_values(name, settings)) masks.push_back(name);
      if (!need.follows_prompt || !needs_.counted) continue;
      Shape shape(rank_of(need.input), 1);
      shape.back() = token_count(planned(needs_.counted->input.name)->recipe);
      settings.shapes.emplace(name, shape);
    }
    if (inputs.empty()) return;
    add(inputs, settings, stage.graph(), read_stated_sizes(stage.model()));
    for (const std::string& name : masks) {
      set_values({{exactly(1)}}, "is an attention mask", *planned(name));
      planned(name)->values_guessed = false;
    }
    for (const ValueInfo& input : inputs) {
      const InputRecipe& recipe = planned(input.name)->recipe;
      const bool is_open = rank_of(input) > 1 && input.type.axes->front().is_open();
      if (is_open && recipe.shape.front() > 1) refuse_batch(recipe);
    }
  }

  const DataNeeds& needs_;
  InputSettings settings_;
  std::uint64_t available_bytes_;
  std::vector<Warning>& warnings_;
  InputPlan plan_;
};

}  // namespace

InputPlan plan_prompts(const DataNeeds& needs, const Case& measured, std::uint64_t available_bytes,
                       std::vector<Warning>& warnings) {
  const Lengths& lengths = measured.loop.prompt_tokens;
  const Words paths = data_paths(measured.inputs.archives);
  std::optional<InputPlan> samples;
  if (!measured.inputs.data.empty() && !paths.empty())
    samples = SetPlanner(needs, measured.inputs, available_bytes, warnings).read_samples();
  const std::size_t given = samples ? samples->set_count() : paths.size();
  if (lengths.size() > 1 && given > 1) {
    throw bad_input("--prompt-tokens and {} each give several data sets. Keep one list.",
                    samples ? "--data" : "--inputs");
  }
  if (std::set(lengths.begin(), lengths.end()).size() < lengths.size()) {
    throw bad_input("--prompt-tokens has a length twice. Name each once.");
  }
  if (std::ranges::count(lengths, 0) > 0) throw bad_input("--prompt-tokens must be 1 or more.");
  InputPlan plan;
  for (std::size_t set = 0; set < std::max({lengths.size(), given, std::size_t{1}}); ++set) {
    InputSettings settings = measured.inputs;
    if (!paths.empty()) settings.archives = {paths[set % paths.size()]};
    const auto length =
        lengths.empty() ? std::nullopt : std::optional(lengths[set % lengths.size()]);
    std::vector<PlannedInput> sample = samples ? samples->inputs : std::vector<PlannedInput>();
    for (std::size_t i = 0; i < sample.size(); ++i)
      sample[i].recipe = samples->recipes(set % given)[i];
    InputPlan one = SetPlanner(needs, std::move(settings), available_bytes, warnings)
                        .run(length, std::move(sample));
    if (set == 0) {
      plan = std::move(one);
    } else {
      // Archives may differ in what they leave out, and every set needs one order.
      auto& recipes = plan.further_sets.emplace_back();
      for (const PlannedInput& first : plan.inputs) {
        recipes.push_back(std::ranges::find_if(one.inputs, [&](const PlannedInput& input) {
                            return input.recipe.name == first.recipe.name;
                          })->recipe);
      }
      std::erase_if(plan.axis_sizes, [&](const auto& entry) {
        return !one.axis_sizes.contains(entry.first) || one.axis_sizes[entry.first] != entry.second;
      });
    }
    if (lengths.size() > 1) plan.cycle.push_back({{"prompt_tokens", *length}});
  }
  if (samples) copy_data_notes(*samples, plan);
  check_size(plan, available_bytes);
  return plan;
}

std::int64_t longest_prompt(const InputPlan& plan, const std::string& input) {
  std::int64_t longest = 0;
  for (const auto& set : plan.all_sets()) {
    longest = std::max(longest, token_count(*std::ranges::find(set, input, &InputRecipe::name)));
  }
  return longest;
}

}  // namespace ort_runner
