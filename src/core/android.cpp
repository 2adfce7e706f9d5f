#include "core/android.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace ort_runner {
namespace {

std::string lower_property(const KeyValues& properties, const std::string& name) {
  return lower_case(property(properties, name));
}

std::optional<std::string> joined(const KeyValues& properties, const std::string& first,
                                  const std::string& second) {
  const std::string both = property(properties, first) + ' ' + property(properties, second);
  return trim(both).empty() ? std::nullopt : std::optional<std::string>(trim(both));
}

}  // namespace

std::string property(const KeyValues& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() || found->second == "unknown" ? "" : found->second;
}

std::optional<std::string> android_device_name(const KeyValues& properties) {
  return joined(properties, "ro.product.manufacturer", "ro.product.model");
}

std::optional<std::uint64_t> android_api_level(const KeyValues& properties) {
  return leading_number(property(properties, "ro.build.version.sdk"));
}

std::optional<std::string> android_version(const KeyValues& properties) {
  const auto api = android_api_level(properties);
  if (!api) return std::nullopt;
  return fmt::format("Android {}, API {}", property(properties, "ro.build.version.release"), *api);
}

std::optional<std::string> android_soc(const KeyValues& properties) {
  if (auto named = joined(properties, "ro.soc.manufacturer", "ro.soc.model")) return named;
  for (const char* name : {"ro.board.platform", "ro.hardware"}) {
    if (std::string value = property(properties, name); !value.empty()) return value;
  }
  return std::nullopt;
}

std::optional<std::string> non_qualcomm_family(const KeyValues& properties) {
  static constexpr auto kFamilyByPrefix =
      std::to_array<std::pair<const char*, const char*>>({{"exynos", "Exynos"},
                                                          {"samsungexynos", "Exynos"},
                                                          {"s5e", "Exynos"},
                                                          {"universal", "Exynos"},
                                                          {"tensor", "Tensor"},
                                                          {"gs1", "Tensor"},
                                                          {"gs2", "Tensor"},
                                                          {"mt", "MediaTek"},
                                                          {"kirin", "Kirin"},
                                                          {"hi3", "Kirin"},
                                                          {"unisoc", "UNISOC"},
                                                          {"ums", "UNISOC"}});
  const std::string maker = lower_property(properties, "ro.soc.manufacturer");
  if (maker == "qti" || maker.starts_with("qualcomm") ||
      lower_property(properties, "ro.hardware") == "qcom") {
    return std::nullopt;
  }
  for (const char* name : {"ro.soc.model", "ro.board.platform", "ro.hardware"}) {
    const std::string value = lower_property(properties, name);
    for (const auto& [prefix, family] : kFamilyByPrefix) {
      if (value.starts_with(prefix)) return family;
    }
  }
  if (maker.empty()) return std::nullopt;
  return property(properties, "ro.soc.manufacturer");
}

}  // namespace ort_runner
