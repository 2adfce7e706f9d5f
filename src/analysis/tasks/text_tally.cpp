#include "analysis/tasks/text_tally.hpp"

#include <fmt/format.h>

#include "analysis/tasks/kept_answers.hpp"
#include "model/tokens/unicode.hpp"

namespace ort_runner {
namespace {

constexpr double kFewestTextLabels = 10;

struct TextEdits {
  double length = 0;  // of what was wanted
  double edits = 0;   // substitutions, deletions and insertions
  double kept = 0;
};

// Of the alignments with the fewest edits, the one that keeps the most.
template <class Items>
TextEdits edits_between(const Items& wanted, const Items& got) {
  constexpr std::int64_t kEdit = std::int64_t{1} << 32;  // against -1 for an item that is kept
  const auto length = static_cast<double>(wanted.size());
  if (wanted == got) return {length, 0, length};
  std::vector<std::int64_t> costs(got.size() + 1);
  for (std::size_t j = 1; j < costs.size(); ++j) costs[j] = costs[j - 1] + kEdit;
  for (const auto& item : wanted) {
    std::int64_t diagonal = std::exchange(costs[0], costs[0] + kEdit);
    for (std::size_t j = 1; j < costs.size(); ++j) {
      const std::int64_t paired = diagonal + (item == got[j - 1] ? -1 : kEdit);
      diagonal =
          std::exchange(costs[j], std::min({paired, costs[j] + kEdit, costs[j - 1] + kEdit}));
    }
  }
  const std::int64_t edits = (costs.back() + kEdit - 1) / kEdit;
  return {length, static_cast<double>(edits), static_cast<double>((edits * kEdit) - costs.back())};
}

class WordTally final : public AnswerTally {
 public:
  explicit WordTally(bool has_words) : unit_(has_words ? "word" : "token") {}

  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    const std::u32string wanted = plain_text(reference.text.value_or(""));
    const std::u32string got = plain_text(own.text.value_or(""));
    if (label != nullptr) add_label(plain_text(label->text.value_or("")), wanted, got);
    const auto [length, edits, kept] = edits_between(words_in(wanted), words_in(got));
    // An inserted word counts as one more that is wrong.
    const double inserted = edits - (length - kept);
    inserted_ += static_cast<std::uint64_t>(inserted);
    return kept_.add(length + inserted, kept);
  }

  Agreement agreement() const override {
    Agreement result = kept_.result(TaskKind::kText, unit_ + "s");
    result.answers = result.answers.value_or(0) - inserted_;
    result.answers_added = inserted_;
    return result;
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    auto score = changes_.score(unit_ + "_accuracy", 1 - (errors_ / changes_.rows()), is_reference);
    if (score && unit_ == "word")
      score->others.push_back({"character_accuracy", 1 - (letter_errors_ / letters_)});
    return score;
  }

  std::optional<std::string> doubt_about_labels() const override {
    if (changes_.rows() < kFewestTextLabels || errors_ < 0.9 * changes_.rows()) return std::nullopt;
    return fmt::format(
        "The reference makes {} errors in {} {}s. Check that the transcripts belong to the "
        "samples, "
        "and that the inputs were prepared as the model expects.",
        errors_, changes_.rows(), unit_);
  }

 private:
  void add_label(const std::u32string& truth, const std::u32string& reference,
                 const std::u32string& own) {
    const auto words = words_in(truth);
    const TextEdits now = edits_between(words, words_in(own));
    const double more = now.edits - edits_between(words, words_in(reference)).edits;
    changes_.add(now.length, std::max(more, 0.0), std::max(-more, 0.0));
    errors_ += now.edits;
    letters_ += static_cast<double>(truth.size());
    letter_errors_ += edits_between(truth, own).edits;
  }

  std::string unit_;
  KeptAnswers kept_;
  std::uint64_t inserted_ = 0;
  RowChanges changes_;
  double errors_ = 0;
  double letters_ = 0;
  double letter_errors_ = 0;
};

// Two free runs part for good at one flipped token, so a token counts only after the same text.
class NextTokenTally final : public AnswerTally {
 public:
  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    const std::vector<double>& made = reference.values;
    const auto shared = std::ranges::mismatch(made, own.values).in1 - made.begin();
    running_free_.add(static_cast<double>(shared + (made == own.values ? 0 : 1)),
                      static_cast<double>(shared));
    double kept = 0;
    std::array<std::array<double, 2>, 2> right{};  // by whether the reference is, and this case
    for (std::size_t i = 0; i < reference.classes.size(); ++i) {
      const std::int64_t token = i < own.classes.size() ? own.classes[i] : -1;
      kept += token >= 0 && token == reference.classes[i] ? 1 : 0;
      const std::int64_t truth = label != nullptr ? label->classes.at(i) : -1;
      if (truth >= 0) ++right.at(reference.classes[i] == truth ? 1 : 0).at(token == truth ? 1 : 0);
    }
    changes_.add(right[0][0] + right[0][1] + right[1][0] + right[1][1], right[1][0], right[0][1]);
    right_ += right[0][1] + right[1][1];
    return in_text_.add(static_cast<double>(reference.classes.size()), kept);
  }

  // Only the free run takes a prompt in one call, and goes on beyond the text.
  Agreement agreement() const override {
    Agreement in_text = in_text_.result(TaskKind::kText, "next tokens");
    Agreement free = running_free_.result(TaskKind::kText, "generated tokens");
    return free.agreement && free.agreement_high < in_text.agreement_low ? free : in_text;
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    return changes_.score("next_token_accuracy", right_ / changes_.rows(), is_reference);
  }

  std::optional<std::string> doubt_about_labels() const override {
    if (changes_.rows() < kFewestTextLabels || right_ > 0.01 * changes_.rows()) return std::nullopt;
    return fmt::format(
        "The reference gets only {} of {} next tokens right. Check that the ids are those of this "
        "model's tokeniser.",
        right_, changes_.rows());
  }

 private:
  KeptAnswers in_text_;
  KeptAnswers running_free_;
  RowChanges changes_;
  double right_ = 0;
};

}  // namespace

std::unique_ptr<AnswerTally> text_tally(const Answer& like, bool has_words) {
  if (like.shape.empty()) return std::make_unique<WordTally>(has_words);
  return std::make_unique<NextTokenTally>();
}

}  // namespace ort_runner
