#include "experiment/accuracy/language.hpp"

#include <algorithm>

#include "formats/elements.hpp"
#include "platform/machine/device.hpp"

namespace ort_runner {
namespace {

// What keeps a case from being called through its wiring.
std::optional<std::string> obstacle_in(const Case& measured) {
  if (!engine_named(measured.runtime.engine).generates)
    return "--engine " + measured.runtime.engine;
  return measured.io_binding ? std::optional<std::string>("--io-binding") : std::nullopt;
}

// A model without a cache can also be called as any other, and that is how these ask for it.
bool asks_for_plain_calls(const Record& record) {
  const Case& measured = record.measured;
  const InputSettings& inputs = measured.inputs;
  return obstacle_in(measured) || measured.fix_dims || inputs.archives.empty() ||
         !inputs.dims.empty() || !inputs.shapes.empty();
}

void adopt_wiring(Record& record, const TokenModel& model) {
  if (const auto obstacle = obstacle_in(record.measured))
    throw bad_input("a language model with a cache cannot be scored with {}. Drop it.", *obstacle);
  record.wiring = model.wiring;
  record.states = model.wiring.states;
  std::ranges::copy(model.warnings, std::back_inserter(record.warnings));
  std::erase_if(record.model.outputs, [&](const ValueInfo& output) {
    return output.name != model.wiring.stages.back().logits;
  });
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

std::vector<TokenModel> wire_language_models(std::span<Record> records,
                                             const AccuracySettings& settings) {
  const bool has_stages = std::ranges::any_of(
      records, [](const Record& record) { return record.files.stages.size() > 1; });
  if (settings.scored_output && !has_stages) return {};
  std::vector<TokenModel> models;
  for (const Record& record : records) {
    auto model = token_model_of(record.files, record.measured, available_memory());
    if (!model) break;
    models.push_back(std::move(*model));
  }
  const bool has_cache = has_stages || std::ranges::any_of(models, &TokenModel::has_cache);
  if (!has_cache && (models.size() < records.size() || settings.labels ||
                     std::ranges::any_of(records, asks_for_plain_calls)))
    return {};
  if (models.size() < records.size()) {
    throw bad_input(
        "'{}' does not score tokens at any length, as the other language model does. Accuracy "
        "needs models that take the same data.",
        records[models.size()].measured.model);
  }
  if (settings.labels || settings.scored_output) {
    throw bad_input("a language model's logits are scored against each next token. Drop {}.",
                    settings.labels ? "--labels" : "--scored-output");
  }
  if (records.front().measured.inputs.archives.empty() && !models.front().generated)
    throw bad_input("these language models need token ids. Give them with --data.");
  for (std::size_t i = 0; i < records.size(); ++i) adopt_wiring(records[i], models[i]);
  return models;
}

void check_token_lengths(const Subject& subject, const SampleSet& samples) {
  if (subject.batcher.size() > 1) {
    throw bad_input("a language model takes one sample at a time, and '{}' would take {}.",
                    subject.label, subject.batcher.size());
  }
  const auto& context = subject.record.wiring.value().context;
  const Shape& longest = samples.inputs.front().most;
  if (!context || longest.back() <= context->value ||
      subject.record.measured.inputs.archives.empty())
    return;
  throw bad_input(
      "the longest sample has {} tokens, but the context of '{}' is {} ({}). Cut the text into "
      "rows of at most that many.",
      longest.back(), subject.label, context->value, context->source);
}

std::optional<Scoring> language_scoring(Study& study, SampleRun& run,
                                        std::span<const NamedTensor> outputs) {
  const Subject& reference = study.subjects.front();
  if (!reference.record.scores_prompt()) return std::nullopt;
  const NamedTensor& logits = outputs.front();
  Scoring scoring{logits.name, ScoreKind(), "it scores each next token", true, true};
  if (reference.record.states.empty() &&
      looks_ahead(run, batch_from(reference, 0, 1), logits.tensor)) {
    study.samples->labels_from.reset();
    scoring.is_language = false;
    scoring.reason = "it scores the tokens. It depends on later ones too, so it has no perplexity";
  }
  return scoring;
}

}  // namespace ort_runner
