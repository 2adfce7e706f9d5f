#pragma once

#include "render/document.hpp"
#include "result/result.hpp"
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

struct DeviceReport {
  std::string serial;
  std::string description;
  std::string status;  // of the whole command there: "ok", "exit 1, EMULATED"
  std::optional<Result> result;
};

// One command's results on several devices. A suite has a column for each, and any other a row.
std::string table_of_devices(const std::vector<DeviceReport>& devices);

}  // namespace ort_runner
