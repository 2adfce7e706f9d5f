#pragma once

#include "analysis/tasks/task.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

// Whether the first output that it reads has the logits after each token of a text.
bool is_language_task(const Task& task);

// The figures that need all of a language model's logits, and not just its choices.
class [[gnu::abi_tag("text")]] LanguageTally {
 public:
  // For the reference itself, `own` is the same object.
  void add(const Tensor& reference, const Tensor& own, const Answer* label);

  LanguageFigures result() const;

 private:
  double tokens_ = 0;
  double surprise_ = 0;
  double positions_ = 0;
  double same_ = 0;
  double divergence_ = 0;
};

}  // namespace ort_runner
