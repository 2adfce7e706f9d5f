#include "engine/tract/tract_library.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace ort_runner {

Symbol TractApi::need(const char* name, const char* before_0_23) const {
  Symbol found = find(name);
  if (found.address == nullptr && before_0_23 != nullptr) found = find(before_0_23);
  if (found.address != nullptr) return found;
  throw library.unusable(fmt::format("is not a tract that can be used: it has no tract_{}", name));
}

TractLibrary::TractLibrary(const std::optional<std::string>& given_path)
    : RuntimeLibrary(
          {"tract", "tract", "--tract-dylib", "0.21 or later, as the crate tract-ffi builds it"},
          given_path) {}

// tract lists a chain of causes, one a line; a table of cases has room for one line.
void TractLibrary::fail() const {
  const char* text = api_.get_last_error();
  std::vector<std::string_view> causes;
  for (std::string_view line : split(text != nullptr ? text : "no reason given", '\n')) {
    line = trim(line);
    if (line == "Stack backtrace:") break;
    if (const auto end = line.find_first_not_of("0123456789");
        end > 0 && end != std::string_view::npos && line[end] == ':') {
      line = trim(line.substr(end + 1));
    }
    if (!line.empty() && line != "Caused by:") causes.push_back(line);
  }
  throw run_failed("{}", fmt::join(causes, ": "));
}

}  // namespace ort_runner
