#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/json.hpp"
#include "spec/options.hpp"

namespace ort_runner {

struct RenderOptions {
  Format format = Format::kHuman;
  bool with_colour = false;
  // In a live run, the human format leaves the error, the gates and some warnings to stderr.
  bool is_live = false;
};

// A report of any kind, from its JSON alone. Throws Json::exception if a field is not as saved.
std::string render(const Json& report, const RenderOptions& options = {});

// A row for each run or case, and one for each shape of a cycle.
std::string csv_text(const Json& report);

}  // namespace ort_runner
