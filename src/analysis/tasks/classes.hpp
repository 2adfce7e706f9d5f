#pragma once

#include <limits>

#include "analysis/tasks/task.hpp"

// A class for each sample, or for each of its pixels or tokens.
namespace ort_runner {

inline constexpr std::int64_t kVoidClass = -100;  // padding, or no label, as in PyTorch's losses
inline constexpr std::int64_t kClassOfNan = std::numeric_limits<std::int64_t>::min();

// How an output holds its classes.
struct ClassForm {
  enum Values : std::uint8_t { kLogits, kProbabilities, kClassesThemselves };

  Values values = kLogits;
  std::size_t axis = 0;         // of the classes. Beyond the last, each value is a yes or a no.
  bool is_multi_label = false;  // the answer then has a shape, and a 0 or a 1 for each class
  bool picks_tokens = false;    // the classes are places in the input: an answer's start or end
};

class ClassTask : public Task {
 public:
  Answer answer(SampleOutputs outputs) const override;
  Answer label(const Tensor& given, const Answer& reference, std::size_t sample) const override;
  std::unique_ptr<AnswerTally> tally() const override;
  double distance(SampleOutputs reference, SampleOutputs own) const override;

  ClassForm form;
  std::string output_name;
  Words class_names;
  bool gives_text = false;
  bool is_stream = false;
  // Beside an output of the classes themselves, the scores that move before they do.
  std::shared_ptr<const Task> of_scores;

 private:
  std::int64_t class_in_label(const Tensor& given, std::size_t row, std::size_t sample) const;
  void name_answer(Answer& answer) const;
};

// The same in every run, so that saved answers can be compared.
std::int64_t class_of_text(std::string_view text);

// Where a flag or the labels want classes, any output that could hold them will do.
std::shared_ptr<Task> find_classes(const TaskEvidence& evidence, bool is_wanted);

std::unique_ptr<AnswerTally> class_tally(TaskKind kind, Words class_names, bool is_stream,
                                         bool picks_tokens = false);

}  // namespace ort_runner
