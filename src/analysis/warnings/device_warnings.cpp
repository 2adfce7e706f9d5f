#include "analysis/warnings/warnings.hpp"
#include "core/android.hpp"

namespace ort_runner {
namespace {

// Before this level, Android ignores the request to leave out its CPU driver.
constexpr std::uint64_t kNnapiDeviceChoiceApi = 29;

std::optional<std::string> why_nnapi_may_use_cpu(const DeviceInfo& device,
                                                 const KeyValues& options) {
  const auto api = android_api_level(device.android_properties);
  if (api && *api < kNnapiDeviceChoiceApi) return "Android 9 and older cannot exclude it";
  const auto disabled = options.find("cpu_disabled");
  const bool is_excluded =
      disabled != options.end() ? disabled->second == "1" : !options.contains("cpu_only");
  if (is_excluded) return std::nullopt;
  return "the provider options allow it";
}

// The placement shows what the runtime gave to Core ML, and nothing of what Core ML did with it.
std::string coreml_caveat(const KeyValues& options) {
  const auto units = options.find("MLComputeUnits");
  if (units != options.end() && units->second == "CPUOnly")
    return "With MLComputeUnits=CPUOnly, Core ML runs this on the CPU.";
  return "Core ML picks the CPU, the GPU or the Neural Engine for each operation, and does not "
         "tell which, so this may have run on the CPU. To see what the others add, compare with "
         "--vary provider-option:MLComputeUnits=CPUOnly,ALL.";
}

}  // namespace

Warning emulation_warning(std::string_view how) {
  return {"emulated",
          fmt::format("EMULATED: {}. These figures say nothing of real hardware.", how)};
}

std::vector<Warning> check_device(const DeviceInfo& device, const Case& measured) {
  std::vector<Warning> warnings;
  if (device.emulation) {
    if (!measured.allow_emulation) throw emulation_error(*device.emulation);
    warnings.push_back(emulation_warning(*device.emulation));
  }
  if (measured.session.provider == "nnapi") {
    if (const auto why = why_nnapi_may_use_cpu(device, measured.session.provider_options)) {
      warnings.push_back(
          {"nnapi_reference",
           fmt::format("NNAPI may run this on nnapi-reference, its slow CPU driver: {}.", *why)});
    }
  }
  if (measured.session.provider == "coreml")
    warnings.push_back({"coreml_units", coreml_caveat(measured.session.provider_options)});
  if (!device.android_properties.empty()) {
    warnings.push_back({"android_shell",
                        "Android schedules a shell program unlike a foreground app, and shields it "
                        "from the low-memory killer. An app's figures may differ."});
  }
  return warnings;
}

}  // namespace ort_runner
