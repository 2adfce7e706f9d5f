#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ort_runner {

// Makes text safe for a terminal: control characters, bidirectional overrides and bytes that are
// not UTF-8 become visible escapes.
std::string printable(std::string_view text);

// As printable(), but line breaks are kept.
std::string printable_lines(std::string_view text);

// The text as one word of a POSIX shell command.
std::string shell_word(std::string_view text);

// "512 B", "3.5 KiB", "64.1 MiB"
std::string bytes_text(std::uint64_t bytes);

// "1 node", "2 nodes"
std::string count_text(std::uint64_t count, std::string_view noun);

// "a, b, c and 7 more"
std::string list_text(const std::vector<std::string>& items);

// The candidate with the fewest edits from `name`.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);

// The decimal digits at the start of the text, after any blanks.
std::optional<std::uint64_t> leading_number(std::string_view text);

}  // namespace ort_runner
