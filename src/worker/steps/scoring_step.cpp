#include "worker/steps/scoring_step.hpp"

#include <algorithm>

namespace ort_runner {

ScoringStep::ScoringStep(Engine& engine, Sessions sessions, const Workload& workload)
    : CallStep(engine, *sessions.back(), workload), chain_(engine, workload.wiring, sessions) {}

void ScoringStep::prepare(const Values& inputs) {
  CallStep::prepare(inputs);
  if (chain_.wiring().free_run.transcribes) return;
  text_ = chain_.prompt_in(inputs);
  chain_.restart(inputs, std::ssize(text_));
}

void ScoringStep::run(const Values& inputs) {
  const Words& names = workload_.outputs;
  const std::span<Value> values = outputs_.all();
  const FreeRun& free_run = chain_.wiring().free_run;
  TensorView first;
  if (free_run.transcribes) {
    first = maker_.start(inputs, {});
    values.front() = value_with(first.copy());
  } else {
    values.front() = chain_.wiring().slots.empty() ? logits_in_one_call() : logits_step_by_step();
  }
  if (names.size() == 1) return;
  // After an encoder, the text is the answer that is hoped for, and no prompt.
  if (!free_run.transcribes)
    first = maker_.start(inputs, free_run.rules.opening.empty() ? text_ : Tokens());
  for (const auto& made : maker_.finish(std::move(first))) {
    const auto name = std::ranges::find(names, made.name);
    if (name != names.end()) values[name - names.begin()] = value_with(made.tensor);
  }
}

Value ScoringStep::value_with(const Tensor& tensor) {
  const Value value = engine_.make_zeros(tensor.type(), tensor.shape());
  std::ranges::copy(tensor.bytes(), engine_.view_of(value).bytes.begin());
  return value;
}

Value ScoringStep::logits_in_one_call() {
  const TensorView logits = chain_.feed_prompt(text_);
  if (logits.bytes.size() / last_row(logits).bytes.size() != text_.size()) {
    throw run_failed(
        "the model has no cache, and does not score each of its tokens. To take it as an ordinary "
        "model, name its output with --scored-output.");
  }
  return chain_.give_up_logits();
}

Value ScoringStep::logits_step_by_step() {
  const TensorView first = last_row(chain_.feed_prompt(std::span(text_).first(1)));
  Values all(engine_, {});
  all.add("logits", engine_.make_zeros(first.type, {1, std::ssize(text_), first.shape.back()}));
  const std::span<char> rows = engine_.view_of(all.all().front()).bytes;
  auto end = std::ranges::copy(first.bytes, rows.begin()).out;
  for (const std::int64_t token : std::span(text_).subspan(1)) {
    const TensorView row = last_row(chain_.feed(token));
    if (row.bytes.size() != first.bytes.size())
      throw run_failed("the logits change their width from step to step. Check the export.");
    end = std::ranges::copy(row.bytes, end).out;
  }
  return std::exchange(all.all().front(), Value());
}

}  // namespace ort_runner
