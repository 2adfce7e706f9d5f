#pragma once

#include "analysis/tasks/task.hpp"

namespace ort_runner {

// For answers of the form of this one. A transcript has only its `text`, whose words are token
// numbers unless `has_words`. A language model's answer has a `shape`, each next token in
// `classes`, and the tokens that it makes by itself in `values`.
std::unique_ptr<AnswerTally> text_tally(const Answer& like, bool has_words = true);

}  // namespace ort_runner
