#include "analysis/tasks/classes.hpp"

#include <fmt/ranges.h>

#include <numbers>
#include <set>

#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/kept_answers.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace ort_runner {
namespace {

// An output as rows of scores. A lone score stands for two classes.
class ClassRows {
 public:
  ClassRows(const Tensor& tensor, const ClassForm& form, const Tensor* mask)
      : shape(tensor.shape()), values_(tensor), form_(form) {
    if (form.axis < shape.size() && !form.is_multi_label) {
      width_ = static_cast<std::size_t>(shape[form.axis]);
      for (std::size_t axis = form.axis + 1; axis < shape.size(); ++axis)
        stride_ *= static_cast<std::size_t>(shape[axis]);
      shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(form.axis));
    }
    count = tensor.count() / std::max<std::size_t>(width_, 1);
    if (mask != nullptr && mask->count() == (form.picks_tokens ? tensor.count() : count))
      mask_ = mask;
  }

  bool is_padding(std::size_t row) const { return !form_.picks_tokens && is_masked(row); }
  std::size_t classes() const { return std::max<std::size_t>(width_, 2); }

  // Valid until the next call.
  std::vector<double>& scores(std::size_t row) {
    const std::size_t start = (row / stride_ * stride_ * width_) + (row % stride_);
    row_.resize(classes());
    for (std::size_t i = 0; i < width_; ++i) row_[i] = values_[start + (i * stride_)];
    if (width_ == 1) row_ = {form_.values == ClassForm::kLogits ? 0 : 1 - row_[0], row_[0]};
    for (std::size_t i = 0; form_.picks_tokens && i < width_; ++i) {
      if (is_masked(start + i)) row_[i] = std::numeric_limits<double>::lowest();
    }
    return row_;
  }

  const std::vector<double>& probabilities(std::size_t row) {
    std::vector<double>& all = scores(row);
    if (form_.values != ClassForm::kLogits) return all;
    const double most = std::ranges::max(all);
    double total = 0;
    for (double& one : all) total += one = std::exp(one - most);
    for (double& one : all) one /= total;
    return all;
  }

  Shape shape;
  std::size_t count = 0;

 private:
  bool is_masked(std::size_t place) const {
    return mask_ != nullptr && element_at(*mask_, place) == 0;
  }

  Numbers values_;
  ClassForm form_;
  const Tensor* mask_ = nullptr;
  std::size_t width_ = 1;
  std::size_t stride_ = 1;
  std::vector<double> row_;
};

// The first of equal scores wins. It is firm if it is e times as likely as any other.
std::pair<std::int64_t, bool> winner_of_row(const std::vector<double>& scores, bool are_logits) {
  std::size_t winner = 0;
  double best = -std::numeric_limits<double>::infinity();
  double second = best;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double score = scores[i];
    if (score <= second) continue;
    if (is_nan(score)) return {kClassOfNan, false};
    second = std::min(score, best);
    if (score > best) std::tie(winner, best) = std::pair(i, score);
  }
  return {winner, best >= (are_logits ? second + 1 : second * std::numbers::e)};
}

// The class of each row, if the label has a single 1 in each and 0 elsewhere.
std::optional<std::vector<std::int64_t>> from_one_hot(const Tensor& label, const ClassForm& form,
                                                      const Answer& reference) {
  const std::size_t rows = reference.classes.size();
  if (!holds_numbers(label) || reference.class_count == 0 ||
      label.count() != rows * static_cast<std::size_t>(reference.class_count))
    return std::nullopt;
  const Shape& shape = label.shape();
  const bool is_laid_alike = form.axis < shape.size() && shape[form.axis] == reference.class_count;
  ClassRows hot(label, {.axis = is_laid_alike ? form.axis : shape.size() - 1}, nullptr);
  std::vector<std::int64_t> classes;
  for (std::size_t row = 0; hot.count == rows && row < rows; ++row) {
    const std::vector<double>& scores = hot.scores(row);
    if (std::ranges::count(scores, 1.0) == 1 &&
        std::ranges::count(scores, 0.0) + 1 == std::ssize(scores))
      classes.push_back(winner_of_row(scores, true).first);
  }
  return classes.size() == rows ? std::optional(classes) : std::nullopt;
}

// As [pictures, height, width], whatever axes of 1 it came with. Else as it is.
Shape as_pictures(const Shape& shape) {
  Shape sizes = shape;
  std::erase(sizes, 1);
  if (sizes.size() == 2 && shape.size() > 2) sizes.insert(sizes.begin(), 1);
  return sizes.size() == 3 ? sizes : shape;
}

}  // namespace

std::int64_t class_of_text(std::string_view text) {
  return static_cast<std::int64_t>(seed_for_name(0, text) >> 2);
}

void ClassTask::name_answer(Answer& answer) const {
  if (kind != TaskKind::kClasses || answer.text) return;
  if (answer.classes.size() > 2 && !form.is_multi_label) return;
  Words names;
  for (std::int64_t i = 0; const std::int64_t one : answer.classes) {
    if (one == kClassOfNan) {
      names.emplace_back("NaN");
    } else if (!form.is_multi_label || one == 1) {
      names.push_back(
          name_of_class(class_names, form.is_multi_label ? i % answer.shape.back() : one));
    }
    ++i;
  }
  answer.text = names.empty() ? "none" : list_text(names);
}

Answer ClassTask::answer(SampleOutputs outputs) const {
  Answer answer;
  std::set<std::int64_t> firm;
  for (const std::size_t place : read) {
    const Tensor& tensor = *outputs[place];
    for (const std::string& text : tensor.strings()) answer.classes.push_back(class_of_text(text));
    if (tensor.strings().size() == 1) answer.text = tensor.strings().front();
    ClassRows rows(tensor, form,
                   kind == TaskKind::kSegments || form.picks_tokens ? outputs.mask : nullptr);
    const bool has_scores = form.values != ClassForm::kClassesThemselves;
    for (std::size_t row = 0; holds_numbers(tensor) && row < rows.count; ++row) {
      const std::vector<double>& scores = rows.scores(row);
      auto [winner, is_firm] = winner_of_row(scores, form.values == ClassForm::kLogits);
      if (!has_scores && winner != kClassOfNan)
        std::tie(winner, is_firm) = std::pair(to_integer(scores.back()), true);
      answer.classes.push_back(rows.is_padding(row) ? kVoidClass : winner);
      if (is_firm && kind == TaskKind::kSegments) firm.insert(answer.classes.back());
    }
    if (has_scores) answer.class_count = static_cast<std::int64_t>(rows.classes());
    if (kind == TaskKind::kSegments) answer.shape = as_pictures(rows.shape);
    if (form.is_multi_label && rows.count > 0)
      answer.shape = {std::ssize(answer.classes) / rows.shape.at(form.axis), rows.shape[form.axis]};
  }
  answer.firm_classes.assign(firm.begin(), firm.end());
  name_answer(answer);
  return answer;
}

std::int64_t ClassTask::class_in_label(const Tensor& given, std::size_t row,
                                       std::size_t sample) const {
  if (holds_numbers(given)) {
    const double value = element_at(given, row);
    if (gives_text) return class_of_text(fmt::format("{}", value));
    if (value == std::floor(value) && std::isfinite(value)) return to_integer(value);
    throw bad_input(
        "the label of sample {} is {}, which is no class. Only classes are scored; for a "
        "regression, leave out --labels.",
        sample, value);
  }
  const std::string& text = given.strings()[row];
  if (gives_text) return class_of_text(text);
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos)
    return static_cast<std::int64_t>(leading_number(text).value_or(0));
  if (std::ranges::count(class_names, text) == 1)
    return std::ranges::find(class_names, text) - class_names.begin();
  throw bad_input(
      "the label of sample {} is '{}', but '{}' numbers its classes. Give each label as the place "
      "of its class there, counted from 0, or put a config.json with id2label beside the model.",
      sample, text, output_name);
}

Answer ClassTask::label(const Tensor& given, const Answer& reference, std::size_t sample) const {
  constexpr std::int64_t kVoidInMasks = 255;
  const std::size_t rows = reference.classes.size();
  const std::int64_t classes = reference.class_count;
  Answer label{.shape = reference.shape};
  if (auto hot = from_one_hot(given, form, reference)) {
    label.classes = std::move(*hot);
    name_answer(label);
    return label;
  }
  // A mask may have another size than the output.
  Shape own = as_pictures(given.shape());
  if (own.size() == 2) own.insert(own.begin(), 1);
  const bool is_mask =
      reference.shape.size() == 3 && own.size() == 3 && own[0] == label.shape[0] && rows > 0;
  if (is_mask) label.shape = own;
  if (!is_mask && given.count() != rows) {
    throw bad_input("sample {} has {}, but '{}' gives {} for it. Give one class for each.", sample,
                    count_text(given.count(), "label"), output_name, count_text(rows, "answer"));
  }
  for (std::size_t row = 0; row < given.count(); ++row) {
    std::int64_t& truth = label.classes.emplace_back(class_in_label(given, row, sample));
    if (kind == TaskKind::kSegments && truth == kVoidInMasks && classes <= kVoidInMasks)
      truth = kVoidClass;
    if (classes == 0 || (truth >= 0 && truth < classes) || (truth == kVoidClass && rows > 1))
      continue;
    std::string_view cure = "Check that the labels are this model's.";
    if (rows > 1) cure = "Give -100 to a row that is not to be scored, or 255 to a pixel.";
    if (truth == classes) cure = "If the labels count from 1, subtract 1.";
    throw bad_input("the label of sample {} is {}, but '{}' has the classes 0 to {}. {}", sample,
                    truth, output_name, classes - 1, cure);
  }
  if (given.strings().size() == 1 && gives_text) label.text = given.strings().front();
  if (gives_text && !label.text && rows == 1) label.text = fmt::format("{}", element_at(given, 0));
  name_answer(label);
  return label;
}

std::unique_ptr<AnswerTally> ClassTask::tally() const {
  return class_tally(kind, class_names, is_stream, form.picks_tokens);
}

// The probability that has moved. A class weighs by the root of its rows, so a small object counts.
double ClassTask::distance(SampleOutputs reference, SampleOutputs own) const {
  if (of_scores) return of_scores->distance(reference, own);
  const Answer wanted = answer(reference);
  const Answer got = answer(own);
  if (wanted.classes.size() != got.classes.size()) return 1;
  std::map<std::int64_t, std::pair<double, double>> by_class;  // its rows, and what moved in them
  std::size_t at = 0;
  for (const std::size_t place : read) {
    if (own[place]->count() != reference[place]->count()) return 1;
    ClassRows before(*reference[place], form, reference.mask);
    ClassRows after(*own[place], form, reference.mask);
    for (std::size_t row = 0; row < before.count; ++row, ++at) {
      if (wanted.classes[at] == kVoidClass) continue;
      double moved = wanted.classes[at] == got.classes[at] ? 0 : 1;
      if (form.values != ClassForm::kClassesThemselves && wanted.classes[at] != kClassOfNan) {
        const std::vector<double>& a = before.probabilities(row);
        const std::vector<double>& b = after.probabilities(row);
        moved = 0;
        for (std::size_t i = 0; i < a.size(); ++i) moved += std::abs(a[i] - b.at(i)) / 2;
      }
      auto& [rows, sum] = by_class[wanted.classes[at]];
      ++rows;
      sum += moved < 1 ? moved : 1;
    }
  }
  double weights = 0;
  double total = 0;
  for (const auto& [number, one] : by_class) {
    weights += std::sqrt(one.first);
    total += one.second / std::sqrt(one.first);
  }
  return weights > 0 ? total / weights : 0;
}

}  // namespace ort_runner
