#pragma once

#include "result/result.hpp"

namespace ort_runner {

struct RenderOptions {
  Format format = Format::kHuman;
  bool with_colour = false;
  // In a live run, the human format leaves the error, the gates and some warnings to stderr.
  bool is_live = false;
};

// Throws std::bad_optional_access or std::out_of_range if an edited report contradicts itself.
std::string render(const Result& result, const RenderOptions& options = {});

// Whether the human format of a live run shows it.
bool is_in_live_text(const Result& result, const Warning& warning);

// A row for each run or case, and one for each shape of a cycle.
std::string csv_text(const Result& result);

// The same rows for each, after its name, and with its change and its accuracy.
std::string csv_text(const Benchmarks& benchmarks);

}  // namespace ort_runner
