#pragma once

#include "analysis/tasks/task.hpp"

// The tasks whose answers are the values themselves.
namespace ort_runner {

std::shared_ptr<Task> find_embedding(const TaskEvidence& evidence);
std::shared_ptr<Task> find_signal(const TaskEvidence& evidence);

// For any output of numbers.
std::shared_ptr<Task> signal_in(std::size_t output, bool is_stream);

std::unique_ptr<AnswerTally> embedding_tally();
std::unique_ptr<AnswerTally> signal_tally(bool is_stream);

}  // namespace ort_runner
