#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace ort_runner {

struct TomlValue {
  enum class Type : std::uint8_t { kText, kSwitch, kList, kTable };

  Type type = Type::kText;  // which numbers have too
  std::string key;          // empty for an item of a list
  std::size_t line = 0;
  std::string text;              // "true" or "false" for a switch
  std::vector<TomlValue> items;  // in the file's order
};

// The file's top table. It may be in UTF-8 or UTF-16. Throws an Error that names the line.
TomlValue read_toml(const std::string& path, std::string_view role);

template <class... Args>
Error error_at(const std::string& path, std::size_t line, fmt::format_string<Args...> format,
               Args&&... args) {
  return bad_input("{}, line {}: {}", path, line, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ort_runner
