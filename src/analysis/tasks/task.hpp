#pragma once

#include <memory>
#include <span>

#include "result/answers.hpp"

// A task turns outputs into answers, and says which of two sets of answers agree.
namespace ort_runner {

// Of one sample: in the reference's order, under its names, and with its ranks.
struct SampleOutputs : std::span<const Tensor* const> {
  using span::span;

  const Tensor* mask = nullptr;  // the sample's TaskFacts::mask_input
};

// One case's answers against the reference's and the labels, sample by sample.
class AnswerTally {
 public:
  virtual ~AnswerTally() = default;

  // `label` is null without labels. For the reference itself, `own` is the same object.
  // Returns this sample's own agreement, from 0 to 1.
  virtual double add(const Answer& reference, const Answer& own, const Answer* label) = 0;

  virtual Agreement agreement() const = 0;

  // Empty without labels. The reference's own has no drop.
  virtual std::optional<TaskScore> score(bool is_reference) const = 0;

  // Why the labels may not be those of the samples, going by the reference's answers.
  virtual std::optional<std::string> doubt_about_labels() const { return std::nullopt; }
};

class Task {
 public:
  virtual ~Task() = default;

  // Any values are taken. A row with a NaN gives an answer that agrees with none.
  virtual Answer answer(SampleOutputs outputs) const = 0;

  // Throws if the sample's label does not suit the reference's answer to it.
  virtual Answer label(const Tensor& given, const Answer& reference, std::size_t sample) const = 0;

  // It may refer to this task.
  virtual std::unique_ptr<AnswerTally> tally() const = 0;

  // How far `own` has moved from the reference's answers: 0 for not at all, and about 1 for a loss
  // of them all. It grows before any answer flips, so that a few samples can rank the layers.
  virtual double distance(SampleOutputs reference, SampleOutputs own) const = 0;

  TaskKind kind = TaskKind::kClasses;
  std::string reason;             // "its last operator is Softmax"
  std::vector<std::size_t> read;  // the outputs that its answers come from
  bool counts_vary = false;       // their lengths depend on the values, as after NMS
};

struct TaskEvidence {
  const TaskFacts& facts;
  std::span<const NamedTensor> outputs;  // the reference's, for its first sample
  const Tensor* label = nullptr;         // of that sample
};

// Null if none is known. Throws if --task, --scored-output or a label suits no output.
std::shared_ptr<const Task> find_task(const TaskEvidence& evidence);

// Each is null unless the evidence is for its task. Where --task asks for it, any output that has a
// possible form is enough.
std::shared_ptr<Task> find_boxes(const TaskEvidence& evidence);
std::shared_ptr<Task> find_map(const TaskEvidence& evidence);
std::shared_ptr<Task> find_text(const TaskEvidence& evidence);

}  // namespace ort_runner
