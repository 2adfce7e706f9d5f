#include "worker/steps/text_maker.hpp"

#include <algorithm>

namespace ort_runner {

TensorView TextMaker::start(const Values& inputs, Tokens prompt) {
  std::int64_t length = prompt.empty() ? std::ssize(run_.rules.opening) : std::ssize(prompt);
  const std::int64_t context = run_.context.value_or(length + run_.most_tokens);
  if (!prompt.empty()) {
    length = std::min(length, std::max(context - run_.most_tokens, (context + 1) / 2));
    prompt.resize(static_cast<std::size_t>(length));
  }
  room_ = std::clamp<std::int64_t>(context - length, 1, run_.most_tokens);
  chain_.restart(inputs, length + room_);
  return prompt.empty() ? feed_opening() : last_row(chain_.feed_prompt(prompt));
}

TensorView TextMaker::feed_opening() {
  Tokens opening;
  const auto feed = [&] {
    chain_.rewind();
    return last_row(chain_.feed_prompt(opening));
  };
  for (const Tokens& choices : run_.rules.opening) {
    const TensorView logits = choices.size() > 1 ? feed() : TensorView();
    const auto logit_of = [&](std::int64_t token) { return logit_in(logits, token); };
    opening.push_back(choices.size() > 1 ? std::ranges::max(choices, {}, logit_of) : choices.at(0));
  }
  return feed();
}

std::vector<NamedTensor> TextMaker::finish(TensorView logits) {
  const TextRules& rules = run_.rules;
  Tokens tokens;
  std::vector<float> leads;
  rule_out(rules.suppressed_at_first, logits);
  while (true) {
    rule_out(rules.suppressed, logits);
    const std::int64_t token = tokens.emplace_back(greedy_choice(logits));
    if (run_.transcribes) {
      const double best = logit_in(logits, token);
      rule_out({&token, 1}, logits);
      leads.push_back(static_cast<float>(best - logit_in(logits, greedy_choice(logits))));
    }
    if (std::ssize(tokens) == room_ || std::ranges::count(rules.ends, token) > 0) break;
    logits = last_row(chain_.feed(token));
  }
  std::vector<NamedTensor> made;
  made.push_back({kMadeTokens, tensor_of(tokens)});
  if (run_.transcribes) made.push_back({kMadeLeads, tensor_of(leads, {std::ssize(leads)})});
  return made;
}

}  // namespace ort_runner
