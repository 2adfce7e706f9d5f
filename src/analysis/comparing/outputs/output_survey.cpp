#include "analysis/comparing/outputs/output_survey.hpp"

#include <fmt/format.h>

#include "analysis/comparing/outputs/class_scores.hpp"

namespace ort_runner {

void OutputSurvey::add(const NamedTensor& output) {
  const Tensor& tensor = output.tensor;
  elements_ += tensor.count();
  sets_ += tensor.count() > 0 ? 1 : 0;
  is_float_ = holds_floats(tensor);
  if (holds_numbers(tensor)) {
    const Extent own = extent_of(tensor);
    extent.add(own);
    varies_ = extent.spread() > 0;
    if (!is_class_scores && own.spread() > 0) {
      is_class_scores = looks_like_class_scores(output.name, tensor);
    }
    return;
  }
  for (const std::string& text : tensor.strings()) {
    if (!first_string_) first_string_ = text;
    varies_ = varies_ || text != first_string_;
  }
  varies_ = varies_ || std::ranges::any_of(tensor.bytes(), [](char byte) { return byte != 0; });
}

std::optional<std::string> OutputSurvey::why_blank() const {
  // One score or label has nothing to differ from, and a few data sets may well share it.
  constexpr std::uint64_t kFewestSetsToRepeatAValue = 8;
  if (varies_) return std::nullopt;
  if (elements_ == 0) return "is empty";
  if (is_float_ && extent.is_empty()) return "is all NaN or infinite";
  const bool is_one_answer = elements_ == sets_ && sets_ < kFewestSetsToRepeatAValue;
  if (is_one_answer && !(is_float_ && is_lone_zero())) return std::nullopt;
  return extent.is_empty() ? "is constant" : fmt::format("is constant ({:g})", extent.most);
}

}  // namespace ort_runner
