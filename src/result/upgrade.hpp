#pragma once

#include "core/json.hpp"

// All that reading the report of an earlier release needs. A field that such a report lacks is read
// as empty or null, unless it is worked out here from the fields that the report has.
namespace ort_runner {

bool needs_upgrade(const Json& report);

// Only fills in fields. Throws Json::exception if those that it works from are damaged.
void upgrade(Json& report);

}  // namespace ort_runner
