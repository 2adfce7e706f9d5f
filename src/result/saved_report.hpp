#pragma once

#include <string>

#include "core/json.hpp"

namespace ort_runner {

inline constexpr int kSchemaVersion = 1;

// Whether the file holds JSON rather than a model.
bool is_saved_report(const std::string& path);

// Throws unless it is a whole report of a kind and a schema that this release knows.
Json read_report(const std::string& path);

}  // namespace ort_runner
