#include "worker/steps/cache_checker.hpp"

#include <algorithm>
#include <cmath>

#include "formats/elements.hpp"
#include "spec/cache_verdict.hpp"

namespace ort_runner {
namespace {

// A single pass needs memory by the square of its tokens, so it goes only this far past the prompt.
constexpr std::int64_t kMostCheckedSteps = 256;
// Enough for a fault that shows only once a step reads what an earlier step wrote.
constexpr std::int64_t kTrialSteps = 4;
constexpr std::int64_t kTrialPrompt = 4;
// Logits that agree this well leave no room for a wrong state.
constexpr double kExactEnough = 1e-3;

// A softmax ignores what all logits have in common, so this does too. A token that both rule out,
// as with minus infinity, does not count.
double logit_distance(std::span<const double> logits, std::span<const double> reference) {
  constexpr double kRuledOut = -1e4;
  std::vector<double> errors;
  std::vector<double> values;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (logits[i] <= kRuledOut && reference[i] <= kRuledOut) continue;
    errors.push_back(logits[i] - reference[i]);
    values.push_back(reference[i]);
  }
  const auto spread_of = [](const std::vector<double>& numbers) {
    double mean = 0;
    double squares = 0;
    for (const double number : numbers) mean += number / static_cast<double>(numbers.size());
    for (const double number : numbers) squares += (number - mean) * (number - mean);
    return std::sqrt(squares);
  };
  return spread_of(errors) / spread_of(values);
}

}  // namespace

std::span<const std::int64_t> CacheChecker::first(std::int64_t count) const {
  return std::span(fed_).first(static_cast<std::size_t>(count));
}

CacheChecker::Logits CacheChecker::stepped(std::int64_t prompt, std::int64_t length) {
  chain_.restart(inputs_, length + 1);
  TensorView logits = chain_.feed_prompt(first(prompt));
  for (const std::int64_t token : first(length).subspan(static_cast<std::size_t>(prompt)))
    logits = chain_.feed(token);
  return numbers_in(last_row(logits));
}

CacheChecker::Logits CacheChecker::whole_pass(std::span<const std::int64_t> tokens) {
  chain_.restart(inputs_, std::ssize(tokens) + 1);
  return numbers_in(last_row(chain_.feed_prompt(tokens)));
}

// Two crossed caches among sixty move the logits no more than rounding does, but each then holds
// the other's values. The slots are those of a whole pass over that many tokens.
double CacheChecker::state_error(std::int64_t length) {
  const auto expected = chain_.slots().samples();
  stepped(length - 1, length);
  const auto made = chain_.slots().samples();
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    // Where a full window keeps its tokens depends on how they came in.
    const auto& window = chain_.wiring().slots[i].window;
    if (made[i].shape != expected[i].shape || (window && length > *window)) continue;
    const double distance = logit_distance(made[i].numbers, expected[i].numbers);
    if (std::isfinite(distance)) worst = std::max(worst, distance);
  }
  return worst;
}

CacheDistances CacheChecker::distances_at(std::int64_t length, const Logits& cached) {
  const Logits whole = whole_pass(first(length));
  CacheDistances distances{.error = logit_distance(cached, whole)};
  if (distances.error > kExactEnough) distances.state_error = state_error(length);
  Tokens changed;
  for (const std::int64_t token : first(length - 1)) changed.push_back(std::abs(token - 1));
  changed.push_back(first(length).back());
  distances.context_effect = logit_distance(whole_pass(changed), whole);
  return distances;
}

bool CacheChecker::agrees(std::int64_t prompt, std::int64_t length) {
  return finding_of(distances_at(length, stepped(prompt, length)), chain_.wiring().precision) ==
         CacheFinding::kAgrees;
}

// The generation that differed, with its prompt taken that far.
bool CacheChecker::agrees_after(std::int64_t prompt, std::int64_t length) {
  length = std::max(length, prompt + kTrialSteps);
  for (std::size_t i = 0; std::ssize(fed_) < length; ++i) fed_.push_back(fed_[i]);
  try {
    return agrees(prompt, length);
  } catch (const Error&) {
    return false;  // the context has no room for those steps
  }
}

// Those after the first `count` tokens, in a pass over `length`. Empty if the model gives only the
// last token's.
CacheChecker::Logits CacheChecker::earlier_logits(std::int64_t count, std::int64_t length) {
  chain_.restart(inputs_, length + 1);
  TensorView logits = chain_.feed_prompt(first(length));
  const std::size_t row_bytes = last_row(logits).bytes.size();
  if (logits.bytes.size() != row_bytes * static_cast<std::size_t>(length)) return {};
  logits.bytes = logits.bytes.first(row_bytes * static_cast<std::size_t>(count));
  return numbers_in(last_row(logits));
}

// Whether the model itself treats the first `right` tokens otherwise once a few more follow them.
bool CacheChecker::passes_part(std::int64_t right, std::int64_t length, double context_effect) {
  const Logits later = earlier_logits(right, std::min(length, right + kTrialSteps));
  if (later.empty()) return false;
  const CacheDistances distances{logit_distance(later, whole_pass(first(right))), context_effect};
  return differs(finding_of(distances, chain_.wiring().precision));
}

// The model may change within the first trial, so the second is as short as can be.
std::optional<std::int64_t> CacheChecker::short_length_that_agrees(std::int64_t length) {
  for (const std::int64_t prompt : {std::min(prompt_, kTrialPrompt), std::int64_t{1}}) {
    if (prompt + kTrialSteps < length && agrees(prompt, prompt + kTrialSteps))
      return prompt + kTrialSteps;
  }
  return std::nullopt;
}

// Empty if even a short generation differs, as it does when the wiring is wrong.
std::optional<CacheParting> CacheChecker::find_parting(std::int64_t length, double context_effect) {
  const auto short_length = short_length_that_agrees(length);
  if (!short_length) return std::nullopt;
  std::int64_t right = *short_length;
  for (std::int64_t wrong = length; wrong - right > 1;) {
    // Passes cost most after a long prompt, so its end is tried first.
    const std::int64_t at = right < prompt_ && prompt_ < wrong ? prompt_ : (right + wrong) / 2;
    const Logits cached = stepped(at > prompt_ ? prompt_ : at - kTrialSteps, at);
    const CacheDistances distances{logit_distance(cached, whole_pass(first(at))), context_effect};
    (differs(finding_of(distances, chain_.wiring().precision)) ? wrong : right) = at;
  }
  if (agrees_after(right + 1, length)) return CacheParting{.tokens = right, .agrees_again = true};
  return CacheParting{.tokens = right,
                      .passes_part_too = passes_part(right, length, context_effect)};
}

void CacheChecker::check(const Tensor& last_logits, GenerationCheck& result) {
  const std::int64_t length = std::min<std::int64_t>(std::ssize(fed_), prompt_ + kMostCheckedSteps);
  result.checked_tokens = length;
  result.distances = distances_at(
      length, length == std::ssize(fed_) ? numbers_in(last_logits) : stepped(prompt_, length));
  if (!differs(finding_of(result.distances, chain_.wiring().precision))) return;
  try {
    result.parting = find_parting(length, result.distances.context_effect);
  } catch (const Error&) {
    result.parting.reset();  // the difference stands, though the model takes no shorter prompt
  }
}

}  // namespace ort_runner
