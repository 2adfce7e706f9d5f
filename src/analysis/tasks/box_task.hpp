#pragma once

#include "analysis/tasks/task.hpp"

// For answers that were saved, with no model at hand.
namespace ort_runner {

std::unique_ptr<AnswerTally> box_tally(Words class_names, bool is_stream);
std::unique_ptr<AnswerTally> map_tally(bool is_stream);

}  // namespace ort_runner
