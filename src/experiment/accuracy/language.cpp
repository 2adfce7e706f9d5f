#include "experiment/accuracy/language.hpp"

#include <algorithm>

#include "formats/elements.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "model/tokens/text_rules.hpp"
#include "platform/machine/device.hpp"

namespace ort_runner {
namespace {

// What keeps a case from being called through its wiring.
std::optional<std::string> obstacle_in(const Case& measured) {
  if (!engine_named(measured.runtime.engine).generates)
    return "--engine " + measured.runtime.engine;
  return measured.io_binding ? std::optional<std::string>("--io-binding") : std::nullopt;
}

// A model without a cache can also run as an ordinary model. These settings ask for that.
bool asks_for_plain_calls(const Plan& plan) {
  const Case& measured = plan.measured;
  const InputSettings& inputs = measured.inputs;
  return obstacle_in(measured) || measured.fix_dims || inputs.archives.empty() ||
         !inputs.dims.empty() || !inputs.shapes.empty();
}

// ONNX test data holds every input of a call, positions and cache included.
bool has_test_data(const InputSettings& settings) {
  const Words paths = data_paths(settings.archives);
  return !paths.empty() && is_folder(paths.front()) && !test_data_inputs(paths.front()).empty();
}

void guess_missing_rules(Plan& plan) {
  TextRules& rules = plan.wiring.free_run.rules;
  Words guesses;
  if (rules.opening.empty()) {
    rules.opening = {{0}};
    guesses.emplace_back("the decoder starts from token 0 (--value decoder_input_ids=ID sets it)");
  }
  if (rules.ends.empty())
    guesses.emplace_back("no token ends the text (generation_config.json would name one)");
  warn_of_guesses(guesses, plan.warnings);
}

void adopt_wiring(Plan& plan, const TokenModel& model, bool runs_free) {
  if (const auto obstacle = obstacle_in(plan.measured))
    throw bad_input("a language model with a cache cannot be scored with {}. Drop it.", *obstacle);
  plan.step = StepKind::kScoring;
  plan.wiring = model.wiring;
  std::ranges::copy(model.warnings, std::back_inserter(plan.warnings));
  std::erase_if(plan.outputs, [&](const ValueInfo& output) {
    return output.name != model.wiring.stages.back().logits;
  });
  if (!runs_free) return;
  plan.outputs.push_back({kMadeTokens, {ValueKind::kTensor, ElementType::kInt64}});
  if (!plan.wiring.free_run.transcribes) return;
  plan.outputs.push_back({kMadeLeads, {ValueKind::kTensor, ElementType::kFloat32}});
  guess_missing_rules(plan);
}

// Whether the first token's logits depend on the later tokens, as a masked language model's do.
bool looks_ahead(SampleRun& run, DataSet sample, const Tensor& logits) {
  // Rounding may differ with the other rows of a product, but by far less.
  constexpr double kMostShare = 1e-3;
  const auto width = static_cast<std::size_t>(logits.shape().back());
  Tensor& tokens = sample.front().tensor;
  for (std::size_t i = 1; i < tokens.count(); ++i)
    set_bits(tokens, i, bits_at(tokens, i) == 0 ? 1 : bits_at(tokens, i) - 1);
  const Tensor changed = std::move(run.run_alone(sample).outputs.at(0).tensor);
  double largest = 0;
  double change = 0;
  for (std::size_t i = 0; i < width; ++i) {
    const double value = element_at(logits, i);
    if (!std::isfinite(value)) continue;
    largest = std::max(largest, std::abs(value));
    change = std::max(change, std::abs(element_at(changed, i) - value));
  }
  return change > kMostShare * largest;
}

}  // namespace

std::vector<TokenModel> wire_language_models(std::span<Plan> plans,
                                             const AccuracySettings& settings) {
  const bool has_stages =
      std::ranges::any_of(plans, [](const Plan& plan) { return plan.files.stages.size() > 1; });
  if (!has_stages && (settings.scored_output || plans.front().measured.loop.single_call ||
                      has_test_data(plans.front().measured.inputs)))
    return {};
  std::vector<TokenModel> models;
  for (const Plan& plan : plans) {
    auto model = token_model_of(plan.files, plan.measured, available_memory());
    if (!model) break;
    models.push_back(std::move(*model));
  }
  const bool has_cache = has_stages || std::ranges::any_of(models, &TokenModel::has_cache);
  if (!has_cache && (models.size() < plans.size() || settings.labels ||
                     std::ranges::any_of(plans, asks_for_plain_calls)))
    return {};
  if (models.size() < plans.size()) {
    throw bad_input(
        "'{}' is not a language model that takes any number of tokens, but another case is. "
        "Accuracy needs models that take the same data.",
        plans[models.size()].measured.model);
  }
  if (settings.scored_output)
    throw bad_input("a language model is judged by its tokens. Drop --scored-output.");
  if (settings.labels && !models.front().wiring.free_run.transcribes)
    throw bad_input("a language model's logits are scored against each next token. Drop --labels.");
  models.front().transcripts = settings.labels;
  if (plans.front().measured.inputs.archives.empty() && !models.front().generated)
    throw bad_input("these language models need token ids. Give them with --data.");
  const bool runs_free = std::ranges::all_of(
      models, [](const TokenModel& model) { return model.wiring.free_run.most_tokens > 0; });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    follow_reference(models.front().wiring.free_run, models[i].wiring.free_run);
    adopt_wiring(plans[i], models[i], runs_free);
  }
  return models;
}

void check_token_lengths(const Subject& subject, const SampleSet& samples) {
  if (subject.batcher.size() > 1) {
    throw bad_input("a language model takes one sample at a time, and '{}' would take {}.",
                    subject.label, subject.batcher.size());
  }
  const auto& context = subject.record.plan->wiring.context;
  const Shape& longest = samples.inputs.front().most;
  if (!context || longest.back() <= context->value ||
      subject.record.plan->wiring.free_run.transcribes ||
      subject.record.plan->measured.inputs.archives.empty())
    return;
  throw bad_input(
      "the longest sample has {} tokens, but the context of '{}' is {} ({}). Cut the text into "
      "rows of at most that many.",
      longest.back(), subject.label, context->value, context->source);
}

void settle_language(Study& study, SampleRun& run, std::span<const NamedTensor> outputs,
                     TaskFacts& facts) {
  const Subject& reference = study.subjects.front();
  if (!facts.generates || !reference.record.plan->wiring.states.empty() ||
      !looks_ahead(run, batch_from(reference, 0, 1), outputs.front().tensor))
    return;
  study.samples->labels_from.reset();
  facts.generates = false;
}

}  // namespace ort_runner
