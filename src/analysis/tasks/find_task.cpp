#include <fmt/format.h>

#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/vectors.hpp"
#include "core/error.hpp"

namespace ort_runner {
namespace {

std::string outputs_with_shapes(std::span<const NamedTensor> outputs) {
  Words all;
  for (const NamedTensor& output : outputs)
    all.push_back(fmt::format("'{}' {}", output.name, shape_text(output.tensor.shape())));
  return list_text(all);
}

// The narrower a task's form, the sooner it is tried: a detector's logits would pass for classes.
std::shared_ptr<Task> likeliest_task(const TaskEvidence& evidence) {
  using enum TaskKind;
  const TaskFacts& facts = evidence.facts;
  const auto may_be = [&](TaskKind kind) { return facts.asked.value_or(kind) == kind; };
  const bool may_be_classes = may_be(kClasses) || may_be(kSegments);
  std::shared_ptr<Task> task = find_text(evidence);
  if (!task && may_be(kBoxes)) task = find_boxes(evidence);
  if (!task && may_be(kMap)) task = find_map(evidence);
  if (!task && may_be_classes) task = find_classes(evidence, false);
  if (!task && may_be(kEmbedding)) task = find_embedding(evidence);
  if (!task && may_be(kSignal) && (evidence.label == nullptr || facts.asked))
    task = find_signal(evidence);
  if (!task && may_be_classes && (facts.asked || facts.output || evidence.label != nullptr))
    task = find_classes(evidence, true);
  return task;
}

}  // namespace

std::shared_ptr<const Task> find_task(const TaskEvidence& evidence) {
  const auto& [facts, outputs, label] = evidence;
  if (facts.output && std::ranges::count(outputs, *facts.output, &NamedTensor::name) == 0) {
    throw bad_input("--scored-output {}: the reference gives {}. Name one of those.", *facts.output,
                    outputs_with_shapes(outputs));
  }
  const std::shared_ptr<Task> task = likeliest_task(evidence);
  if (!task && label != nullptr) {
    throw bad_input(
        "a sample has labels of the shape {}, which suit none of the reference's outputs: {}. Give "
        "one class for each row of class scores, or leave out --labels.",
        shape_text(label->shape()), outputs_with_shapes(outputs));
  }
  if (!task && facts.asked) {
    throw bad_input(
        "--task {}: that suits none of the reference's outputs, which are {}. Name another task, "
        "or "
        "leave out --task.",
        name_of(*facts.asked), outputs_with_shapes(outputs));
  }
  if (task && facts.output) task->reason = "--scored-output names it";
  if (task && facts.asked) task->reason = "--task names it";
  return task;
}

}  // namespace ort_runner
