#include "worker/steps/generation_step.hpp"

#include "worker/steps/cache_checker.hpp"
#include "worker/steps/text_maker.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kForcedSteps = 8;

// Of a prompt's tokens, which are fed one at a time.
constexpr std::size_t kMostJudgedTokens = 256;

}  // namespace

GenerationStep::GenerationStep(Engine& engine, Sessions sessions, const Workload& workload)
    : CallStep(engine, *sessions.back(), workload),
      chain_(engine, workload.wiring, sessions),
      tokens_(static_cast<std::size_t>(chain_.wiring().new_tokens)),
      prompt_times_(chain_.sessions().size()) {
  for (const auto& session : chain_.sessions())
    arenas_loaded_.push_back(session->arena_use().value_or(ArenaUse()));
}

void GenerationStep::put_parts_at(SampleBuffer& samples, std::size_t slot) {
  samples_ = &samples;
  slot_ = slot;
}

void GenerationStep::put_part(Part part, Clock::duration duration) {
  if (samples_ != nullptr)
    samples_->put_part(slot_++, part, std::chrono::nanoseconds(duration).count());
}

void GenerationStep::prepare(const Values& inputs) {
  collect();
  samples_ = nullptr;
  prompt_ = chain_.prompt_in(inputs);
  chain_.restart(inputs, std::ssize(prompt_) + std::ssize(tokens_));
}

void GenerationStep::run(const Values& inputs) {
  auto last = Clock::now();
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    last_logits_ = last_row(i == 0 ? chain_.feed_prompt(prompt_) : chain_.feed(tokens_[i - 1]));
    tokens_[i] = greedy_choice(last_logits_);
    const auto now = Clock::now();
    put_part(Part::kToken, now - std::exchange(last, now));
    for (std::size_t stage = 0; i == 0 && stage < prompt_times_.size(); ++stage)
      prompt_times_[stage] = chain_.take_time_of(stage);
  }
  for (std::size_t stage = 0; stage < prompt_times_.size(); ++stage) {
    put_part(Part::kModelOnPrompt, prompt_times_[stage]);
    put_part(Part::kModelOnSteps, chain_.take_time_of(stage));
  }
  uncollected_ = &inputs;
}

void GenerationStep::collect() {
  if (const Values* inputs = std::exchange(uncollected_, nullptr))
    endings_.insert_or_assign(inputs, Ending{tokens_, last_logits_.copy(), chain_.slots().bytes()});
}

const GenerationStep::Ending& GenerationStep::ending_on(const Values& inputs) {
  collect();
  if (!endings_.contains(&inputs)) call(inputs);
  return endings_.at(&inputs);
}

std::optional<GenerationCheck> GenerationStep::check(const Values& inputs) {
  const Wiring& wiring = chain_.wiring();
  const Ending& ending = ending_on(inputs);
  Tokens fed = chain_.prompt_in(inputs);
  GenerationCheck check{ending.tokens, ending.cache_bytes};
  for (const auto& session : chain_.sessions()) {
    const ArenaUse& at_first = arenas_loaded_[check.arena_peaks.size()];
    const auto use = session->arena_use();
    // The peak cannot be reset, so one that loading left hides any that is lower.
    const bool is_seen = use && use->most_in_use > at_first.most_in_use;
    check.arena_peaks.push_back(is_seen ? std::optional(use->most_in_use - at_first.in_use)
                                        : std::nullopt);
  }
  if (ending.tokens.size() < 2) {
    check.why_not_checked = "one new token takes no step on the cache";
  } else if (wiring.tokens_per_call) {
    check.why_not_checked = "the model's fixed sizes allow no pass over all tokens at once";
  }
  if (check.why_not_checked) return check;
  const std::int64_t prompt = std::ssize(fed);
  fed.insert(fed.end(), ending.tokens.begin(), ending.tokens.end() - 1);
  try {
    CacheChecker(chain_, inputs, std::move(fed), prompt).check(ending.logits, check);
  } catch (const Error& error) {
    check.why_not_checked = fmt::format("a pass over all tokens failed ({})", error.brief());
  }
  return check;
}

std::vector<NamedTensor> GenerationStep::timed_outputs(const Values& inputs) {
  const Ending& ending = ending_on(inputs);
  const std::vector<double> logits = numbers_in(ending.logits);
  std::vector<NamedTensor> tensors;
  tensors.push_back({"tokens", tensor_of(ending.tokens)});
  tensors.push_back({"logits", tensor_of({logits.begin(), logits.end()}, {std::ssize(logits)})});
  return tensors;
}

std::vector<std::optional<Shape>> GenerationStep::timed_shapes(const Values& inputs) {
  const Ending& ending = ending_on(inputs);
  return {Shape{std::ssize(ending.tokens)},
          Shape{static_cast<std::int64_t>(ending.logits.count())}};
}

Tensor GenerationStep::logits_on_fixed_tokens(const Values& inputs) {
  // Some models have more logits than tokens, so these are among the first.
  constexpr std::int64_t kMostToken = 1000;
  constexpr std::int64_t kStride = 389;
  prepare(inputs);
  const std::int64_t steps = std::min<std::int64_t>(kForcedSteps, std::ssize(tokens_));
  std::vector<float> rows;
  std::int64_t vocabulary = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    const std::vector<double> row = numbers_in(
        last_row(step == 0 ? chain_.feed_prompt(prompt_)
                           : chain_.feed(step * kStride % std::min(vocabulary, kMostToken))));
    vocabulary = std::ssize(row);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return tensor_of(rows, {steps, vocabulary});
}

Tokens GenerationStep::next_tokens_in_prompt(const Values& inputs) {
  prepare(inputs);
  const std::size_t at_once = prompt_.size() - std::min(prompt_.size() - 1, kMostJudgedTokens);
  Tokens next{greedy_choice(last_row(chain_.feed_prompt(std::span(prompt_).first(at_once))))};
  for (const std::int64_t token : std::span(prompt_).subspan(at_once))
    next.push_back(greedy_choice(last_row(chain_.feed(token))));
  return next;
}

std::vector<NamedTensor> GenerationStep::comparable_outputs(const Values& inputs) {
  std::vector<NamedTensor> outputs;
  outputs.push_back({"logits", logits_on_fixed_tokens(inputs)});
  const FreeRun& free_run = chain_.wiring().free_run;
  if (free_run.most_tokens == 0) return outputs;
  if (!free_run.transcribes)
    outputs.push_back({kMadeNextTokens, tensor_of(next_tokens_in_prompt(inputs))});
  TextMaker maker(chain_);
  const TensorView first = maker.start(inputs, free_run.rules.opening.empty() ? prompt_ : Tokens());
  std::ranges::move(maker.finish(first), std::back_inserter(outputs));
  return outputs;
}

}  // namespace ort_runner
