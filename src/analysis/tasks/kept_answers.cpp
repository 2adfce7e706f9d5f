#include "analysis/tasks/kept_answers.hpp"

#include <algorithm>
#include <cmath>

namespace ort_runner {

std::string name_of_class(const Words& names, std::int64_t number) {
  const auto place = static_cast<std::size_t>(number);
  return place < names.size() && !names[place].empty() ? names[place] : std::to_string(number);
}

double KeptAnswers::add(double answers, double kept, std::optional<double> added) {
  changes_.add(answers, answers - kept);
  if (added) added_ = added_.value_or(0) + *added;
  if (answers > 0) return kept / answers;
  return added > 0 ? 0 : 1;
}

void KeptAnswers::add_class(std::int64_t number, double answers, double kept, bool is_firm) {
  OfClass& one = classes_[number];
  one.answers += answers;
  one.kept += kept;
  one.evidence += is_firm ? std::sqrt(answers) : 1;
}

Agreement KeptAnswers::result(TaskKind task, std::string answers_are,
                              const Words& class_names) const {
  const auto whole = [](double count) { return static_cast<std::uint64_t>(std::llround(count)); };
  const double kept = changes_.rows() - changes_.lost();
  Agreement result{.task = task,
                   .answers_are = std::move(answers_are),
                   .answers = whole(changes_.rows()),
                   .answers_kept = whole(kept)};
  if (added_) result.answers_added = whole(*added_);
  if (changes_.rows() == 0) return result;
  result.agreement = kept / changes_.rows();
  result.effective_answers = changes_.effective_rows();
  const auto [low, high] = share_interval(*result.agreement, *result.effective_answers);
  result.agreement_low = low;
  result.agreement_high = high;
  for (const auto& [number, one] : classes_) {
    // An answer that is a near tie survives half of the time.
    if (one.answers > 0 && share_interval(one.kept / one.answers, one.evidence).high < 0.5)
      result.lost_classes.push_back(
          {name_of_class(class_names, number), whole(one.answers), whole(one.kept)});
  }
  std::ranges::stable_sort(result.lost_classes, std::greater(), &LostClass::answers);
  return result;
}

}  // namespace ort_runner
