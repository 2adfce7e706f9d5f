#pragma once

#include <optional>
#include <string_view>

namespace ort_runner {

bool is_ort_format(std::string_view bytes);

// For files that people mistake for a model: what it is and what to do, as the rest of a sentence.
std::optional<std::string_view> foreign_file_advice(std::string_view bytes);

}  // namespace ort_runner
