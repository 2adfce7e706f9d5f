#pragma once

#include "analysis/judge/judge.hpp"

// A run's answers as its report holds them, so that a later run can be held to them.
namespace ort_runner {

class AnswerSaver {
 public:
  // `samples` is how many the data has. The reference must outlive the saver.
  AnswerSaver(const Reference& reference, std::span<const NamedTensor> first, std::size_t samples);

  bool is_full() const;

  // `data` is a hash of the sample's inputs.
  void add(const std::string& data, std::span<const NamedTensor> outputs, const Tensor* mask);

  std::vector<SavedAnswers> saved;

 private:
  std::vector<Reference::Head> heads_;  // for each of those
  std::size_t bytes_ = 0;
};

struct HeldAnswers {
  std::optional<Agreement> answers;  // of the output that keeps the fewest
  std::string remark;                // what they cover, or why there are none
  bool are_to_other_data = false;
  bool are_lost = false;  // it gives answers of another kind
};

// Throws if a report's answers are damaged.
HeldAnswers held_to(std::span<const SavedAnswers> earlier, std::span<const SavedAnswers> later);

}  // namespace ort_runner
