#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/tensor.hpp"
#include "core/text.hpp"
#include "platform/machine/cpus.hpp"

// Parsers for flag values. Each throws an Error that says what it expected.
namespace ort_runner {

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
std::uint64_t parse_seed(std::string_view text);

// "2.5", "2.5s", "500ms", "3min"
double parse_seconds(std::string_view text);

// Each needs its unit, since a bare number could mean any: "20ms", "500us"; "64MiB", "1.5GB".
double parse_milliseconds(std::string_view text);
std::uint64_t parse_bytes(std::string_view text);

// "30", "30Hz", "29.97fps"
double parse_rate(std::string_view text);

// "16" or "16,64,256"
std::vector<std::int64_t> parse_sizes(std::string_view text);

// Throws for a list such as "512,1,024".
void refuse_thousands(std::string_view list);

// "a=1,2,b=3" gives "a=1,2" and "b=3".
Words split_entries(std::string_view text);

// "1x3x224x224" or "[1, 3, 224, 224]"; "scalar" or "[]" for no axes.
Shape parse_shape(std::string_view text);

// Returns the choice's position. Case does not matter.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);

// Both drop the blanks around the name, and those after a "=" that has one before it.
// "NAME=VALUE", split at the last "=", since names in a model can hold one.
std::pair<std::string, std::string> parse_named(std::string_view text);

// "KEY=VALUE", split at the first "=".
std::pair<std::string, std::string> parse_key_value(std::string_view text);

// "5%" as 0.05. A bare "5" is 5% too; a bare "0.05" could mean either, and is refused.
double parse_percentage(std::string_view text);

double parse_decibels(std::string_view text);
double parse_tolerance(std::string_view text);

// "0,4-7", or "little" for the slowest cluster and "big" for all the others.
CpuSet parse_cpus(std::string_view typed, const std::vector<CpuSet>& clusters);

std::string parse_path(std::string_view text);

}  // namespace ort_runner
