#pragma once

#include <functional>

#include "core/json.hpp"

// All that reading the report of an earlier release needs. A field that such a report lacks is read
// as empty or null, unless it is worked out here from the fields that the report has.
namespace ort_runner {

// Only fills in fields, and calls `before_change` first. Throws Json::exception if the fields that
// it works from are damaged.
void upgrade(Json& report, const std::function<void()>& before_change);

}  // namespace ort_runner
