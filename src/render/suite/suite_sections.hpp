#pragma once

#include "render/document.hpp"
#include "result/suite.hpp"

namespace ort_runner {

Document suite_document(const Suite& suite, Medium medium);

// A suite has many gates, so a terminal only counts those that need no one's attention.
Section suite_gates_section(const Outcome& outcome, Medium medium);

// The doubts about one of its runs and, for accuracy, that case's scores.
Words findings_of(const Benchmark& benchmark, std::size_t index);

// One table, in their order and with no ranking: a row for each run, case and shape. Below it is
// the cause of each failure.
Section benchmarks_section(const Benchmarks& benchmarks, Medium medium);

}  // namespace ort_runner
