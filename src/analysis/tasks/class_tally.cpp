#include <fmt/format.h>

#include <cmath>

#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/kept_answers.hpp"

namespace ort_runner {
namespace {

// The row of an answer that lies under a row of its label, which may be a mask of another size.
std::size_t row_under(std::size_t row, const Shape& label, const Shape& answer) {
  if (label == answer) return row;
  const auto at = static_cast<std::int64_t>(row);
  const auto scaled = [&](std::int64_t place, std::size_t axis) {
    return ((2 * place) + 1) * answer[axis] / (2 * label[axis]);
  };
  const std::int64_t line =
      (at / label[2] / label[1] * answer[1]) + scaled(at / label[2] % label[1], 1);
  return static_cast<std::size_t>((line * answer[2]) + scaled(at % label[2], 2));
}

class ClassTally : public AnswerTally {
 public:
  ClassTally(TaskKind kind, Words names, bool is_stream, bool picks_tokens)
      : kind_(kind),
        names_(std::move(names)),
        picks_tokens_(picks_tokens),
        kept_(is_stream),
        right_or_not_(is_stream) {}

  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    std::vector<std::int64_t> none;
    const bool fits = own.classes.size() == reference.classes.size();
    if (!fits) none.assign(reference.classes.size(), kClassOfNan);
    const std::vector<std::int64_t>& got = fits ? own.classes : none;
    states_classes_ = reference.class_count > 0;
    if (kind_ == TaskKind::kSegments) rows_are_ = reference.shape.size() > 2 ? "pixels" : "tokens";
    for (const Answer* one : {&reference, label}) {
      if (one != nullptr && !states_classes_ && one->classes.size() == 1 && one->text)
        texts_.try_emplace(one->classes.front(), *one->text);
    }
    if (kind_ == TaskKind::kClasses && !reference.shape.empty())
      return add_sets(reference, got, label);
    if (label != nullptr) add_label(reference, got, *label);
    std::map<std::int64_t, std::pair<double, double>> by_class;  // its rows, and those kept
    auto one = by_class.end();
    for (std::size_t row = 0; row < got.size(); ++row) {
      const std::int64_t wanted = reference.classes[row];
      if (wanted == kVoidClass || (wanted == kClassOfNan && got[row] == wanted)) continue;
      if (one == by_class.end() || one->first != wanted) one = by_class.try_emplace(wanted).first;
      ++one->second.first;
      one->second.second += got[row] == wanted ? 1 : 0;
    }
    return add_counts(by_class, reference.firm_classes);
  }

  Agreement agreement() const override {
    const std::string rows_are = (has_background_ ? "foreground " : "") + rows_are_;
    Agreement result = kept_.result(kind_, picks_tokens_ ? "starts and ends" : rows_are, names_);
    for (LostClass& lost : result.lost_classes) {
      const auto text =
          texts_.find(static_cast<std::int64_t>(leading_number(lost.name).value_or(-1)));
      if (text != texts_.end()) lost.name = text->second;
    }
    return result;
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    auto score = right_or_not_.score("top_1_accuracy", right_ / right_or_not_.rows(), is_reference);
    if (!score || kind_ != TaskKind::kSegments) return score;
    score->others = {{score->metric, score->value}};
    score->metric = "mean_iou";
    score->value = mean_iou(1, kJackknifeGroups);
    if (!score->drop) return score;
    const double drop = mean_iou(0, kJackknifeGroups) - score->value;
    std::vector<double> without(std::min(labelled_, kJackknifeGroups));
    for (std::size_t group = 0; group < without.size(); ++group)
      without[group] = mean_iou(0, group) - mean_iou(1, group);
    // Where little changed, the rows' own interval says how much might have.
    const auto [low, high] = jackknife_interval(drop, without);
    score->drop_low = std::min(low, drop + score->drop_low.value() - *score->drop);
    score->drop_high = std::max(high, drop + score->drop_high.value() - *score->drop);
    score->drop = drop;
    return score;
  }

  std::optional<std::string> doubt_about_labels() const override {
    constexpr double kFewestLabels = 10;
    constexpr double kFewestOfAStrayLabel = 5;
    const double rows = right_or_not_.rows();
    if (rows < kFewestLabels || classes_.empty()) return std::nullopt;
    const std::string right =
        fmt::format("The reference gets only {:.1f}% right", right_ / rows * 100);
    if (const double shifted = std::max(one_above_, one_below_);
        shifted > rows / 3 && shifted > (2 * right_) + (2 * std::sqrt(shifted))) {
      return fmt::format(
          "{}, and would get {:.1f}% if every label were 1 {}. Check where the classes start.",
          right, shifted / rows * 100, one_above_ > one_below_ ? "lower" : "higher");
    }
    double by_chance = 0;
    for (const auto& [number, one] : classes_) by_chance += one.labels * one.answers / rows;
    const double deviation = std::sqrt(by_chance * std::max(1 - (by_chance / rows), 0.0));
    // One class alone is all guessed right, and a few right among thousands are still none.
    if (right_ <= std::max(by_chance + (2 * deviation), 0.01 * rows) && right_ <= 0.9 * rows) {
      return fmt::format(
          "{}, and chance would give {:.1f}%. Check the order of the labels, and that the inputs "
          "were prepared as the model expects.",
          right, by_chance / rows * 100);
    }
    for (const auto& [number, one] : classes_) {
      if (states_classes_ || one.labels < kFewestOfAStrayLabel || one.answers > 0) continue;
      return fmt::format(
          "Several samples have the label {}, which the reference never gives. Check that it is "
          "one of the model's classes.",
          texts_.contains(number) ? texts_.at(number) : std::to_string(number));
    }
    return std::nullopt;
  }

 private:
  struct Overlap {
    double both = 0;
    double either = 0;
  };
  struct OfClass {
    double labels = 0;
    double answers = 0;
    // For segments: by group of samples, the reference's and then this case's.
    std::vector<std::array<Overlap, 2>> overlaps;
  };

  // For each class, the reference's rows and those that are kept.
  double add_counts(const std::map<std::int64_t, std::pair<double, double>>& by_class,
                    const std::vector<std::int64_t>& firm_classes) {
    std::pair<double, double> all;
    for (const auto& [number, counts] : by_class) {
      all = {all.first + counts.first, all.second + counts.second};
      if (picks_tokens_ || number == kClassOfNan) continue;
      kept_.add_class(number, counts.first, counts.second,
                      std::ranges::binary_search(firm_classes, number));
    }
    // A background on which both agree would hide the loss of all that stands in front of it.
    double background = 0;
    for (const auto& [number, counts] : by_class) {
      if (kind_ == TaskKind::kSegments && 2 * counts.first > all.first) background = counts.second;
    }
    has_background_ = has_background_ || background > 0;
    return kept_.add(all.first - background, all.second - background);
  }

  // A row agrees if it has the same set of classes. One that is empty on both sides shows nothing.
  double add_sets(const Answer& reference, std::span<const std::int64_t> got, const Answer* label) {
    rows_are_ = "sets of classes";
    const auto width = static_cast<std::size_t>(reference.shape.back());
    std::pair<double, double> all;
    for (std::size_t start = 0; width > 0 && start + width <= got.size(); start += width) {
      const auto wanted = std::span(reference.classes).subspan(start, width);
      const auto own = got.subspan(start, width);
      const bool is_kept = std::ranges::equal(wanted, own);
      if (!is_kept || std::ranges::count(wanted, 1) > 0)
        all = {all.first + 1, all.second + (is_kept ? 1 : 0)};
      for (std::size_t i = 0; i < width; ++i) {
        if (wanted[i] == 1) kept_.add_class(static_cast<std::int64_t>(i), 1, own[i] == 1 ? 1 : 0);
      }
      if (label == nullptr) continue;
      const auto truth = std::span(label->classes).subspan(start, width);
      const bool was_right = std::ranges::equal(wanted, truth);
      const bool is_right = std::ranges::equal(own, truth);
      right_ += is_right ? 1 : 0;
      right_or_not_.add(1, was_right && !is_right ? 1 : 0, is_right && !was_right ? 1 : 0);
    }
    return kept_.add(all.first, all.second);
  }

  void add_label(const Answer& reference, std::span<const std::int64_t> got, const Answer& label) {
    // The truth, the reference's answer and this case's, with how many rows have those three.
    std::map<std::array<std::int64_t, 3>, double> kinds;
    auto last = kinds.end();
    for (std::size_t i = 0; i < label.classes.size(); ++i) {
      const std::size_t row = row_under(i, label.shape, reference.shape);
      const std::array three{label.classes[i], reference.classes[row], got[row]};
      if (three[0] == kVoidClass || three[1] == kVoidClass) continue;
      if (last == kinds.end() || last->first != three) last = kinds.try_emplace(three).first;
      ++last->second;
    }
    double rows = 0;
    double lost = 0;
    double gained = 0;
    for (const auto& [three, count] : kinds) {
      const auto [truth, wanted, own] = three;
      rows += count;
      right_ += own == truth ? count : 0;
      lost += wanted == truth && own != truth ? count : 0;
      gained += own == truth && wanted != truth ? count : 0;
      if (kind_ == TaskKind::kSegments) add_overlaps(three, count);
      if (own == kClassOfNan) continue;
      one_above_ += truth > own && truth - 1 == own ? count : 0;
      one_below_ += truth < own && truth + 1 == own ? count : 0;
      classes_[truth].labels += count;
      classes_[own].answers += count;
    }
    right_or_not_.add(rows, lost, gained);
    labelled_ += rows > 0 ? 1 : 0;
  }

  void add_overlaps(const std::array<std::int64_t, 3>& three, double count) {
    for (std::size_t side = 0; side < 2; ++side) {
      const auto overlap = [&](std::int64_t number) -> Overlap& {
        classes_[number].overlaps.resize(kJackknifeGroups);
        return classes_[number].overlaps[labelled_ % kJackknifeGroups].at(side);
      };
      const std::int64_t answer = three.at(side + 1);
      overlap(three[0]).either += count;
      if (answer != kClassOfNan)
        (answer == three[0] ? overlap(answer).both : overlap(answer).either) += count;
    }
  }

  // Over the classes that the labels or that side's answers have.
  double mean_iou(std::size_t side, std::size_t group_left_out) const {
    double sum = 0;
    double count = 0;
    for (const auto& [number, one] : classes_) {
      Overlap all;
      for (std::size_t group = 0; group < one.overlaps.size(); ++group) {
        const auto [both, either] = one.overlaps[group].at(side);
        if (group != group_left_out) all = {all.both + both, all.either + either};
      }
      if (all.either == 0) continue;
      sum += all.both / all.either;
      ++count;
    }
    return count > 0 ? sum / count : 0;
  }

  TaskKind kind_;
  Words names_;
  bool picks_tokens_;
  std::string rows_are_ = "classes";
  bool has_background_ = false;
  bool states_classes_ = false;                // or else the output is the class itself
  std::map<std::int64_t, std::string> texts_;  // of such classes
  KeptAnswers kept_;

  RowChanges right_or_not_;
  std::size_t labelled_ = 0;  // samples
  double right_ = 0;
  double one_above_ = 0;  // labels that are the answer plus 1
  double one_below_ = 0;
  std::map<std::int64_t, OfClass> classes_;
};

}  // namespace

std::unique_ptr<AnswerTally> class_tally(TaskKind kind, Words class_names, bool is_stream,
                                         bool picks_tokens) {
  return std::make_unique<ClassTally>(kind, std::move(class_names), is_stream, picks_tokens);
}

}  // namespace ort_runner
