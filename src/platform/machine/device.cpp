#include "platform/machine/device.hpp"

#include <cstdlib>

#include "platform/system_calls.hpp"

namespace ort_runner {

DeviceInfo describe_device() {
  DeviceInfo device = os::describe_system();
  for (const char* name : {"ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS"}) {
    if (const char* value = std::getenv(name)) device.thread_environment[name] = value;
  }
  if (const char* source = std::getenv("ORT_RUNNER_BUNDLE_SOURCE")) device.bundle_source = source;
  return device;
}

}  // namespace ort_runner
