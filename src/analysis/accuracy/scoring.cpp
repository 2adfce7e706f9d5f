#include "analysis/accuracy/scoring.hpp"

#include "core/error.hpp"

namespace ort_runner {
namespace {

// For an output that is known to hold scores, whatever it looks like.
ScoreKind kind_when_scored(const NamedTensor& output) {
  const Tensor& tensor = output.tensor;
  if (const auto kind = kind_of_scores(output.name, tensor)) return {kind->layout};
  if (tensor.count() == 1) return {ScoreLayout::kLoneLogit};
  return {tensor.shape().size() == 4 ? ScoreLayout::kMaps : ScoreLayout::kRows};
}

bool is_one_hot(const Tensor& label, std::size_t rows, std::size_t classes) {
  if (!holds_numbers(label) || label.count() != rows * classes) return false;
  const Numbers values(label);
  std::size_t ones = 0;
  for (std::size_t i = 0; i < label.count(); ++i) {
    if (values[i] != 0 && values[i] != 1) return false;
    ones += values[i] == 1 ? 1 : 0;
  }
  return ones == rows;
}

// From what the output would be to a label, the likelier the greater.
enum class Likeness : std::uint8_t { kNone, kIntegers, kFloats, kGuessedScores, kScores, kClasses };

Likeness likeness_of(const NamedTensor& output, const Tensor* label) {
  const Tensor& tensor = output.tensor;
  if (tensor.count() == 0) return Likeness::kNone;
  const bool has_rows_of_label = label == nullptr || label->count() == tensor.count();
  if (!holds_floats(tensor) && has_rows_of_label) {
    if (label == nullptr) return Likeness::kNone;
    return is_named_for_classes(output.name) || !holds_numbers(tensor) ? Likeness::kClasses
                                                                       : Likeness::kIntegers;
  }
  if (!holds_numbers(tensor)) return Likeness::kNone;
  const auto kind = kind_of_scores(output.name, tensor);
  if (label != nullptr) {
    const ScoreRows rows(tensor, kind_when_scored(output).layout);
    if (label->count() != rows.count() && !is_one_hot(*label, rows.count(), rows.classes()))
      return Likeness::kNone;
  }
  if (kind) return kind->is_guessed ? Likeness::kGuessedScores : Likeness::kScores;
  return label != nullptr ? Likeness::kFloats : Likeness::kNone;
}

std::string outputs_in_words(std::span<const NamedTensor> outputs) {
  Words all;
  for (const NamedTensor& output : outputs)
    all.push_back(fmt::format("'{}' {}", output.name, shape_text(output.tensor.shape())));
  return list_text(all);
}

Scoring scoring_by(const NamedTensor& output, const Tensor* label, std::string reason) {
  const Tensor& tensor = output.tensor;
  const bool holds_classes =
      !holds_numbers(tensor) ||
      (!holds_floats(tensor) &&
       (label != nullptr ? label->count() == tensor.count() : element_bits(tensor.type()) > 16));
  return {output.name, holds_classes ? std::nullopt : std::optional(kind_when_scored(output)),
          std::move(reason), label != nullptr};
}

}  // namespace

bool is_named_for_classes(std::string_view output) {
  const std::string name = lower_case(output);
  return contains(name, "label") || contains(name, "class") || contains(name, "pred");
}

std::optional<Scoring> choose_scoring(std::span<const NamedTensor> outputs, const Tensor* label,
                                      const std::optional<std::string>& named) {
  if (named) {
    const auto found = std::ranges::find(outputs, *named, &NamedTensor::name);
    if (found != outputs.end()) {
      Scoring scoring = scoring_by(*found, label, kNamedByFlag);
      scoring.is_known = true;
      return scoring;
    }
    throw bad_input("--scored-output {}: the reference gives {}. Name one of those.", *named,
                    outputs_in_words(outputs));
  }
  const auto likeness = [&](const NamedTensor& output) { return likeness_of(output, label); };
  const auto best = std::ranges::max_element(outputs, {}, likeness);
  if (best == outputs.end() || likeness(*best) == Likeness::kNone) {
    if (label == nullptr) return std::nullopt;
    throw bad_input(
        "a sample has labels of the shape {}, which suit none of the reference's outputs: {}. Give "
        "one class for each row of class scores, or leave out --labels.",
        shape_text(label->shape()), outputs_in_words(outputs));
  }
  if (outputs.size() == 1) return scoring_by(*best, label, "it is the only output");
  const bool has_rival = std::ranges::count(outputs, likeness(*best), likeness) > 1;
  return scoring_by(
      *best, label,
      fmt::format("it is the {} that {}", has_rival ? "first" : "one",
                  label != nullptr ? "suits the labels best" : "looks like class scores"));
}

std::int64_t ClassReader::number_of(const std::string& text) {
  const auto [entry, is_new] = numbers_.try_emplace(text, std::ssize(texts_));
  if (is_new) texts_.push_back(text);
  return entry->second;
}

std::string ClassReader::text_of(std::int64_t answer) const {
  if (answer == kNoAnswer) return "NaN";
  return texts_.empty() ? std::to_string(answer) : texts_.at(static_cast<std::size_t>(answer));
}

std::vector<std::int64_t> ClassReader::answers(const Tensor& output) {
  std::vector<std::int64_t> answers;
  for (const std::string& text : output.strings()) answers.push_back(number_of(text));
  if (!holds_numbers(output)) return answers;
  if (!scoring_.kind) {
    for (std::size_t i = 0; i < output.count(); ++i) {
      const double value = element_at(output, i);
      answers.push_back(is_nan(value) ? kNoAnswer : to_integer(value));
    }
    return answers;
  }
  const ScoreRows rows(output, scoring_.kind->layout);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const std::vector<double> scores = rows[row];
    answers.push_back(has_nan(scores) ? kNoAnswer
                                      : static_cast<std::int64_t>(winner_among(scores)));
  }
  return answers;
}

std::int64_t ClassReader::truth_at(const Tensor& label, std::size_t row, const Tensor& output,
                                   std::size_t sample) {
  const bool is_text = label.type() == ElementType::kString;
  const std::string text = is_text ? label.strings()[row] : "";
  if (output.type() == ElementType::kString)
    return number_of(is_text ? text : fmt::format("{}", element_at(label, row)));
  const bool has_digits =
      is_text && !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  if (has_digits) return static_cast<std::int64_t>(leading_number(text).value_or(0));
  if (is_text) {
    throw bad_input(
        "the label of sample {} is '{}', but '{}' numbers its classes. Give each label as the "
        "place of its class there, counted from 0, or put a config.json with id2label beside the "
        "model.",
        sample, text, scoring_.output);
  }
  const double value = element_at(label, row);
  if (value == std::floor(value) && std::isfinite(value)) return to_integer(value);
  throw bad_input(
      "the label of sample {} is {}, which is no class. Only classes are scored; for a regression, "
      "leave out --labels.",
      sample, value);
}

std::vector<std::int64_t> ClassReader::truths(const Tensor& label, const Tensor& output,
                                              std::size_t sample) {
  const ScoreRows scores(output, scoring_.kind.value_or(ScoreKind()).layout);
  const std::size_t rows = scoring_.kind ? scores.count() : output.count();
  const auto classes = static_cast<std::int64_t>(scores.classes());
  std::vector<std::int64_t> truths;
  if (scoring_.kind && label.count() != rows && is_one_hot(label, rows, scores.classes())) {
    const ScoreRows hot(label, scoring_.kind->layout == ScoreLayout::kMaps ? ScoreLayout::kMaps
                                                                           : ScoreLayout::kRows);
    for (std::size_t row = 0; row < hot.count(); ++row)
      truths.push_back(static_cast<std::int64_t>(winner_among(hot[row])));
    if (truths.size() == rows) return truths;
  }
  if (label.count() != rows) {
    throw bad_input("sample {} has {}, but '{}' gives {} for it. Give one class for each.", sample,
                    count_text(label.count(), "label"), scoring_.output,
                    count_text(rows, "answer"));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const std::int64_t truth = truths.emplace_back(truth_at(label, row, output, sample));
    if (!scoring_.kind || (truth >= 0 && truth < classes) || (truth == kUnlabelled && rows > 1))
      continue;
    std::string_view cure = "Check that the labels are this model's.";
    if (rows > 1) cure = "Give -100 to a row that is not to be scored.";
    if (truth == classes) cure = "If the labels count from 1, subtract 1.";
    throw bad_input("the label of sample {} is {}, but '{}' has the classes 0 to {}. {}", sample,
                    truth, scoring_.output, classes - 1, cure);
  }
  return truths;
}

}  // namespace ort_runner
