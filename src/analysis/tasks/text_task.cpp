#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/tasks/text_language.hpp"
#include "analysis/tasks/text_rows.hpp"
#include "analysis/tasks/text_tally.hpp"
#include "core/error.hpp"

namespace ort_runner {
namespace {

Tokens tokens_held_in(const Tensor& tensor) {
  Tokens tokens(tensor.count());
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = to_integer(element_at(tensor, i));
  return tokens;
}

// The probability that has moved to other tokens, over all rows, as a share of `rows`.
double share_moved(const Tensor& reference, const Tensor& own, std::size_t rows) {
  const auto shares_in = [](std::vector<float> row) {
    const auto [least, most] = std::ranges::minmax(row);
    const auto sum = static_cast<float>(log_sum_of(row));
    if (least < 0 || most > 1.01F)
      std::ranges::transform(row, row.begin(), [&](float one) { return std::exp(one - sum); });
    return row;
  };
  if (reference.shape() != own.shape()) return 1;
  double moved = 0;
  for (std::size_t row = 0; row < TokenRows(own).count(); ++row) {
    const std::vector<float> wanted = shares_in(TokenRows(reference)[row]);
    const std::vector<float> got = shares_in(TokenRows(own)[row]);
    for (std::size_t i = 0; i < got.size(); ++i) moved += std::abs(wanted[i] - got[i]) / 2;
  }
  return is_nan(moved) ? 1 : moved / static_cast<double>(std::max<std::size_t>(rows, 1));
}

struct TextTask : Task {
  Answer transcript(Tokens tokens) const {
    std::string text = spell ? spell(tokens) : fmt::to_string(fmt::join(tokens, " "));
    return {.classes = std::move(tokens), .text = std::string(trim(text))};
  }

  Answer label(const Tensor& given, const Answer& /*reference*/,
               std::size_t sample) const override {
    if (element_kind(given.type()) != ElementKind::kOther) {
      Tokens tokens = tokens_held_in(given);
      std::erase_if(tokens, [&](std::int64_t token) { return token < 0 || token == blank; });
      return transcript(std::move(tokens));
    }
    if (spell) return {.text = fmt::to_string(fmt::join(given.strings(), " "))};
    throw bad_input(
        "the label of sample {} is text, but the model's tokens cannot be read as text. Put its "
        "tokenizer.json or vocab.json beside it, or give the labels as token ids.",
        sample);
  }

  std::unique_ptr<AnswerTally> tally() const override { return text_tally({}, spell != nullptr); }

  TextOfTokens spell;
  std::int64_t blank = -1;
};

struct CtcTask final : TextTask {
  Answer answer(SampleOutputs outputs) const override {
    Tokens tokens = TokenRows(*outputs[read[0]]).winners();
    tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
    std::erase(tokens, blank);
    return transcript(std::move(tokens));
  }

  double distance(SampleOutputs reference, SampleOutputs own) const override {
    return share_moved(*reference[read[0]], *own[read[0]], answer(reference).classes.size());
  }
};

// It reads the first token's logits, the tokens, and each one's lead over the runner-up.
struct TranscriptTask final : TextTask {
  Answer answer(SampleOutputs outputs) const override {
    return transcript(tokens_held_in(*outputs[read[1]]));
  }

  double distance(SampleOutputs reference, SampleOutputs own) const override {
    const Answer wanted = answer(reference);
    const Answer got = answer(own);
    const auto sureness = [&](SampleOutputs side, std::size_t i) {
      return 1 / (1 + std::exp(-element_at(*side[read[2]], i)));
    };
    double moved = 0;
    for (std::size_t i = 0; i < std::min(wanted.classes.size(), got.classes.size()); ++i) {
      const bool is_same = wanted.classes[i] == got.classes[i];
      moved +=
          std::abs(sureness(reference, i) - (is_same ? sureness(own, i) : 1 - sureness(own, i)));
      if (!is_same) break;
    }
    const double lost = 1 - tally()->add(wanted, got, nullptr);
    return is_nan(moved) ? 1 : lost + (moved / static_cast<double>(wanted.classes.size()));
  }
};

struct NextTokenTask final : TextTask {
  Answer answer(SampleOutputs outputs) const override {
    Answer answer = made ? transcript(tokens_held_in(*outputs[*made])) : Answer();
    answer.values.assign(answer.classes.begin(), answer.classes.end());
    answer.classes =
        next ? tokens_held_in(*outputs[*next]) : TokenRows(*outputs[read[0]]).winners();
    answer.shape = {std::ssize(answer.classes)};
    return answer;
  }

  Answer label(const Tensor& given, const Answer& /*reference*/,
               std::size_t /*sample*/) const override {
    return {.classes = tokens_held_in(given)};
  }

  std::unique_ptr<AnswerTally> tally() const override { return text_tally({.shape = {1}}); }

  double distance(SampleOutputs reference, SampleOutputs own) const override {
    return share_moved(*reference[read[0]], *own[read[0]], TokenRows(*own[read[0]]).count());
  }

  std::optional<std::size_t> next;
  std::optional<std::size_t> made;
};

std::shared_ptr<TextTask> find_generated_text(const TaskEvidence& evidence) {
  const auto place_of = [&](std::string_view name) -> std::optional<std::size_t> {
    const auto found = std::ranges::find(evidence.outputs, name, &NamedTensor::name);
    if (found == evidence.outputs.end()) return std::nullopt;
    return static_cast<std::size_t>(found - evidence.outputs.begin());
  };
  std::shared_ptr<TextTask> task;
  if (place_of(kMadeLeads)) {
    task = std::make_shared<TranscriptTask>();
    task->reason = "its decoder writes an answer to each sample";
  } else {
    const auto language = std::make_shared<NextTokenTask>();
    language->next = place_of(kMadeNextTokens);
    language->made = place_of(kMadeTokens);
    language->reason = "it scores each next token";
    task = language;
  }
  task->read = {0};
  for (const char* name : {kMadeTokens, kMadeLeads, kMadeNextTokens}) {
    if (const auto place = place_of(name)) task->read.push_back(*place);
  }
  task->spell = evidence.facts.text_of_tokens;
  return task;
}

std::shared_ptr<TextTask> find_ctc_text(const TaskEvidence& evidence, std::size_t output) {
  const TaskFacts& facts = evidence.facts;
  const auto& [name, scores, container, rest] = evidence.outputs[output];
  const Shape& shape = scores.shape();
  if (facts.output.value_or(name) != name || element_kind(scores.type()) == ElementKind::kOther ||
      shape.size() < 2 || shape.back() < 2 ||
      std::count(shape.begin(), shape.end() - 1, 1) + 2 < std::ssize(shape))
    return nullptr;
  // A list of characters may lack the blank and the space.
  const std::int64_t unlisted = shape.back() - std::ssize(facts.characters);
  const bool has_alphabet = !facts.characters.empty() && std::abs(unlisted) <= 2;
  const bool is_stated = facts.architecture.ends_with("ForCTC");
  if (!has_alphabet && !is_stated && !facts.asked) return nullptr;

  const auto task = std::make_shared<CtcTask>();
  const Tokens winners = TokenRows(scores).winners();
  const bool is_last =
      std::ranges::count(winners, shape.back() - 1) > std::ranges::count(winners, 0);
  task->blank = facts.blank.value_or(is_last ? shape.back() - 1 : 0);
  task->read = {output};
  std::string why = is_stated ? "it is a " + facts.architecture : "--task says so";
  if (has_alphabet)
    why = fmt::format("'{}' scores the {} characters that come with the model", name,
                      facts.characters.size());
  task->reason = fmt::format("{}; read as CTC, with class {} as the blank", why, task->blank);
  const std::int64_t first = !facts.blank && task->blank == 0 && unlisted > 0 ? 1 : 0;
  if (!facts.text_of_tokens) return task;
  task->spell = [first, text_of = facts.text_of_tokens](Tokens tokens) {
    for (std::int64_t& token : tokens) token -= first;
    return text_of(tokens);
  };
  return task;
}

}  // namespace

bool is_language_task(const Task& task) {
  return dynamic_cast<const NextTokenTask*>(&task) != nullptr;
}

std::shared_ptr<Task> find_text(const TaskEvidence& evidence) {
  if (evidence.facts.asked.value_or(TaskKind::kText) != TaskKind::kText) return nullptr;
  auto task = evidence.facts.generates ? find_generated_text(evidence) : nullptr;
  for (std::size_t i = 0; !task && i < evidence.outputs.size(); ++i)
    task = find_ctc_text(evidence, i);
  if (task) task->kind = TaskKind::kText;
  return task;
}

}  // namespace ort_runner
