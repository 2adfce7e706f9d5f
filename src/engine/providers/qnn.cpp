#include "engine/providers/qnn.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/android.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kHtp = "libQnnHtp.so";
constexpr std::string_view kCpu = "libQnnCpu.so";

// Empty for a backend_type that this program does not know.
std::string backend_library(const KeyValues& options) {
  if (const auto path = options.find("backend_path"); path != options.end()) return path->second;
  const std::string& type = options.at("backend_type");
  if (type == "htp") return std::string(kHtp);
  if (type == "cpu") return std::string(kCpu);
  return type == "gpu" ? "libQnnGpu.so" : "";
}

std::vector<std::string> needed_libraries(const std::string& backend, const std::string& soc) {
  static constexpr auto kHtpGenerations =
      std::to_array<std::pair<const char*, int>>({{"SM8350", 68},
                                                  {"SM8450", 69},
                                                  {"SM8475", 69},
                                                  {"SM8550", 73},
                                                  {"SM8650", 75},
                                                  {"SM8750", 79},
                                                  {"SM8850", 81}});
  if (backend.empty()) return {};
  if (backend != kHtp) return {backend};
  std::vector<std::string> needed{backend, "libQnnHtpPrepare.so", "libQnnSystem.so"};
  for (const auto& [model, generation] : kHtpGenerations) {
    if (!soc.starts_with(model)) continue;
    needed.push_back(fmt::format("libQnnHtpV{}Stub.so", generation));
    needed.push_back(fmt::format("libQnnHtpV{}Skel.so", generation));
  }
  return needed;
}

std::string advice_for(const std::string& family, const KeyValues& properties) {
  constexpr std::uint64_t kFirstNnapiApi = 27;
  const bool has_npu_driver =
      (family == "Tensor" || family == "MediaTek" || family == "Exynos" || family == "Kirin") &&
      android_api_level(properties) >= kFirstNnapiApi;
  return fmt::format(
      "On {}, try {}--provider xnnpack for the CPU or --provider webgpu for the GPU.", family,
      has_npu_driver ? "--provider nnapi for the NPU, " : "");
}

}  // namespace

bool finds_qnn_library(const std::string& name) {
  std::error_code hidden;
  if (contains(name, "/")) return std::filesystem::exists(name, hidden);
  const bool is_for_dsp = name.ends_with("Skel.so");
  const char* variable = std::getenv(is_for_dsp ? "ADSP_LIBRARY_PATH" : "LD_LIBRARY_PATH");
  auto folders = split(variable != nullptr ? variable : "", is_for_dsp ? ';' : ':');
  folders.insert(folders.end(), {"/vendor/lib64", "/system/lib64", "/vendor/lib/rfsa/adsp"});
  return std::ranges::any_of(folders, [&](std::string_view folder) {
    return !folder.empty() && std::filesystem::exists(fmt::format("{}/{}", folder, name), hidden);
  });
}

std::optional<std::string> qnn_problem(const KeyValues& android_properties,
                                       const KeyValues& options, bool is_in_build,
                                       const std::function<bool(const std::string&)>& finds) {
  const std::string backend = backend_library(options);
  // First, since no other build would help. The CPU backend runs on any SoC.
  if (const auto family = non_qualcomm_family(android_properties);
      family && !backend.ends_with(kCpu)) {
    return fmt::format("not a Snapdragon: this device reports the SoC {}\n{}",
                       android_soc(android_properties).value_or(*family),
                       advice_for(*family, android_properties));
  }
  // Linux's loader has more places to look than can be listed here.
  if (!is_in_build || android_properties.empty()) return std::nullopt;
  auto missing = needed_libraries(backend, property(android_properties, "ro.soc.model"));
  std::erase_if(missing, finds);
  if (missing.empty()) return std::nullopt;
  return fmt::format(
      "a backend library is missing: {}\n`ort_device run --provider qnn` sends Qualcomm's "
      "libraries. Without it, set LD_LIBRARY_PATH and ADSP_LIBRARY_PATH to their folder.",
      fmt::join(missing, ", "));
}

std::optional<std::string> qnn_emulation(std::string_view architecture, const KeyValues& options) {
  const bool is_x86 = architecture.starts_with("x86") || architecture.ends_with("86");
  if (!is_x86 || contains(backend_library(options), "QnnCpu.")) return std::nullopt;
  return "on x86, QNN runs Qualcomm's simulator of the NPU";
}

std::string qnn_plugin_hint(const KeyValues& android_properties) {
  const std::string maker = property(android_properties, "ro.soc.manufacturer");
  if (android_properties.empty() || maker == "QTI") return "";
  return fmt::format(
      "It knows a Snapdragon by ro.soc.manufacturer, which Android sets from version 12 on and "
      "which is '{}' here; older plugins accept only 'QTI'. Name a build of ONNX Runtime that has "
      "QNN inside with --ort-dylib.",
      maker);
}

}  // namespace ort_runner
