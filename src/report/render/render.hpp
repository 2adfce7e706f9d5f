#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/json.hpp"

namespace ort_runner {

enum class Format : std::uint8_t { kHuman, kMarkdown, kCsv, kHtml, kJson };
inline constexpr std::array<std::string_view, 5> kFormatNames{"human", "markdown", "csv", "html",
                                                              "json"};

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
