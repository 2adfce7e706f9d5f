#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/readings.hpp"

// Parsers for the text of /proc and /etc files. They read nothing themselves.
namespace ort_runner {

// The value of the first line that reads `key: value` (or `key=value`, by `separator`).
std::optional<std::string> find_field(std::string_view text, std::string_view key,
                                      char separator = ':');

// A `key: N kB` line, in bytes.
std::optional<std::uint64_t> find_kilobytes(std::string_view text, std::string_view key);

// `model_files` are canonical paths, as the kernel lists them.
MemoryUsage parse_smaps(std::string_view smaps, const std::vector<std::string>& model_files);

std::optional<std::string> parse_cpu_name(std::string_view cpuinfo);

}  // namespace ort_runner
