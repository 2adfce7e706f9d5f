#include "worker/steps/scoring_step.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

Wiring with_slots_for(std::span<const std::string> outputs, Wiring wiring) {
  for (const std::string& output : outputs) {
    wiring.stages.back().taps.push_back({output, wiring.slots.size()});
    wiring.slots.push_back({.is_state = false});
  }
  return wiring;
}

}  // namespace

ScoringStep::ScoringStep(Engine& engine, Sessions sessions, const Workload& workload)
    : CallStep(engine, *sessions.back(), workload),
      first_output_slot_(workload.wiring.slots.size()),
      chain_(engine, with_slots_for(std::span(workload.outputs).subspan(1), workload.wiring),
             sessions),
      goes_step_by_step_(chain_.wiring().tokens_per_call.has_value()) {}

void ScoringStep::prepare(const Values& inputs) {
  CallStep::prepare(inputs);
  prompt_ = chain_.prompt_in(inputs);
  chain_.restart(inputs, std::ssize(prompt_));
}

void ScoringStep::run(const Values& inputs) {
  if (!goes_step_by_step_) {
    const TensorView logits = chain_.feed_prompt(prompt_);
    goes_step_by_step_ = logits.bytes.size() / last_row(logits).bytes.size() != prompt_.size();
    if (goes_step_by_step_) chain_.restart(inputs, std::ssize(prompt_));
  }
  const std::span<Value> values = outputs_.all();
  values.front() = goes_step_by_step_ ? logits_step_by_step() : chain_.give_up_logits();
  for (std::size_t i = 1; i < values.size(); ++i)
    values[i] = chain_.give_up(first_output_slot_ + i - 1);
}

Value ScoringStep::logits_step_by_step() {
  if (first_output_slot_ == 0) {
    throw run_failed(
        "the model has no cache, and does not score each of its tokens. To take it as an ordinary "
        "model, name its output with --scored-output.");
  }
  const TensorView first = last_row(chain_.feed_prompt(std::span(prompt_).first(1)));
  Values all(engine_, {});
  all.add("logits", engine_.make_zeros(first.type, {1, std::ssize(prompt_), first.shape.back()}));
  const std::span<char> rows = engine_.view_of(all.all().front()).bytes;
  auto end = std::ranges::copy(first.bytes, rows.begin()).out;
  for (const std::int64_t token : std::span(prompt_).subspan(1)) {
    const TensorView row = last_row(chain_.feed(token));
    if (row.bytes.size() != first.bytes.size())
      throw run_failed("the logits change their width from step to step. Check the export.");
    end = std::ranges::copy(row.bytes, end).out;
  }
  return std::exchange(all.all().front(), Value());
}

}  // namespace ort_runner
