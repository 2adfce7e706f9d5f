#include "report/system_json.hpp"

#include <cstdlib>

namespace ort_runner {

Json system_json(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime) {
  const char* bundle_source = std::getenv("ORT_RUNNER_BUNDLE_SOURCE");
  Json json{{"device", device.name},
            {"os", device.os},
            {"kernel", device.kernel},
            {"architecture", device.architecture},
            {"cpu", device.cpu},
            {"logical_cpus", device.logical_cpus},
            {"usable_cpus", device.usable_cpus},
            {"memory_bytes", device.memory_bytes},
            {"emulated", device.emulation.has_value()},
            {"android_properties", device.android_properties},
            {"ort_runner_version", ORT_RUNNER_VERSION},
            {"bundle_source", bundle_source != nullptr ? Json(bundle_source) : Json()},
            {"runtime", nullptr}};
  if (runtime) {
    json["runtime"] = {{"name", runtime->name},
                       {"version", runtime->version},
                       {"path", runtime->path},
                       {"build", runtime->build}};
  }
  return json;
}

Json info_json(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime,
               const std::vector<ProviderStatus>& providers) {
  Json list = Json::array();
  for (const ProviderStatus& provider : providers) {
    list.push_back(
        {{"name", provider.name}, {"available", !provider.problem}, {"reason", provider.problem}});
  }
  return {{"system", system_json(device, runtime)}, {"providers", std::move(list)}};
}

}  // namespace ort_runner
