#pragma once

#include <optional>

#include "core/json.hpp"
#include "result/record.hpp"

namespace ort_runner {

// The "system" object of a report and of --info.
Json system_json(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime);

Json info_json(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime,
               const std::vector<ProviderStatus>& providers);

}  // namespace ort_runner
