#pragma once

#include <string_view>

// What names say about state. They only ever break a tie.
namespace ort_runner {

// "past_key", "h_in", "cache_0"
bool names_state(std::string_view name);

// Whether the two differ only in words such as "in", "out", "past" and "present".
bool have_one_stem(std::string_view output, std::string_view input);

// Greater for names that are more alike, and greatest for those of one stem.
std::size_t name_likeness(std::string_view output, std::string_view input);

}  // namespace ort_runner
