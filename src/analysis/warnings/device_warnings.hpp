#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

Warning emulation_warning(std::string_view how);

// What the device means for any figure taken on it. Throws if it is emulated, unless the case
// allows that.
std::vector<Warning> check_device(const DeviceInfo& device, const Case& measured);

}  // namespace ort_runner
