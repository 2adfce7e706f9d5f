#pragma once

#include "core/json.hpp"
#include "spec/settings.hpp"

namespace ort_runner {

NLOHMANN_JSON_SERIALIZE_ENUM(Fill, {{Fill::kRandom, kFillNames[0]},
                                    {Fill::kOnes, kFillNames[1]},
                                    {Fill::kZeros, kFillNames[2]}})
NLOHMANN_JSON_SERIALIZE_ENUM(Sizes, {{Sizes::kSmallest, kSizesNames[0]},
                                     {Sizes::kTypical, kSizesNames[1]}})

// As in a report's "config", which has no model. A key that is missing stays at its default.
void to_json(Json& json, const Case& measured);
void from_json(const Json& json, Case& measured);

// What ort_device has to know of the flags. It is part of bundle.json.
Json flags_json();

}  // namespace ort_runner
