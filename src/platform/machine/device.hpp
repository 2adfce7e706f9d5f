#pragma once

#include <cstdint>

#include "core/readings.hpp"

namespace ort_runner {

DeviceInfo describe_device();

// The most that a worker could allocate now: free memory, within this process's limits.
std::uint64_t available_memory();

}  // namespace ort_runner
