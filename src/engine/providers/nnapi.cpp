#include "engine/providers/nnapi.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/shared_library.hpp"

namespace ort_runner {
namespace {

constexpr std::uint32_t kCpuDisabled = 4;

// Their names, if Android lists its drivers (from version 10 on) and all of them are the CPU.
std::optional<std::vector<std::string>> drivers_without_accelerator() {
  constexpr std::int32_t kCpuType = 2;
  const SharedLibrary library("libneuralnetworks.so");
  const auto call = [&]<class... Args>(const char* name, Args... args) {
    int (*const function)(Args...) = library.symbol(name);
    return function != nullptr && function(args...) == 0;
  };
  std::uint32_t count = 0;
  if (!call("ANeuralNetworks_getDeviceCount", &count)) return std::nullopt;
  std::vector<std::string> names;
  for (std::uint32_t i = 0; i < count; ++i) {
    void* device = nullptr;
    const char* name = nullptr;
    std::int32_t type = 0;
    if (!call("ANeuralNetworks_getDevice", i, &device) ||
        !call("ANeuralNetworksDevice_getName", device, &name) ||
        !call("ANeuralNetworksDevice_getType", device, &type) || type != kCpuType) {
      return std::nullopt;
    }
    names.emplace_back(name);
  }
  return names;
}

}  // namespace

std::uint32_t nnapi_flags(const KeyValues& options) {
  static const std::map<std::string, std::uint32_t> kFlags{
      {"use_fp16", 1}, {"use_nchw", 2}, {"cpu_disabled", kCpuDisabled}, {"cpu_only", 8}};
  std::uint32_t flags = 0;
  for (const auto& [key, value] : options) {
    const auto flag = kFlags.find(key);
    if (flag == kFlags.end() || (value != "0" && value != "1")) {
      throw bad_input(
          "--provider-option {}={}: NNAPI takes use_fp16, use_nchw, cpu_disabled and "
          "cpu_only, each 0 or 1",
          key, value);
    }
    if (value == "1") flags |= flag->second;
  }
  return flags;
}

std::optional<std::string> nnapi_problem(const KeyValues& options) {
  if ((nnapi_flags(options) & kCpuDisabled) == 0) return std::nullopt;
  const auto drivers = drivers_without_accelerator();
  if (!drivers) return std::nullopt;
  return fmt::format(
      "this phone has no NNAPI driver for an accelerator, only for the CPU ({})\nTry --provider "
      "qnn on a Snapdragon, webgpu for the GPU or xnnpack for the CPU. To time that driver all "
      "the same, add --provider-option cpu_disabled=0.",
      list_text(*drivers));
}

}  // namespace ort_runner
