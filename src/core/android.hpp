#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/text.hpp"

// What Android's system properties say about a device. Off Android the set is empty.
namespace ort_runner {

// These go into reports, so none of them identifies one phone or its owner.
inline constexpr auto kAndroidProperties = std::to_array<const char*>(
    {"ro.product.manufacturer", "ro.product.model", "ro.product.marketname",
     "ro.product.cpu.abilist", "ro.build.version.release", "ro.build.version.sdk",
     "ro.build.fingerprint", "ro.soc.manufacturer", "ro.soc.model", "ro.board.platform",
     "ro.hardware", "ro.kernel.qemu", "ro.boot.qemu"});

// Empty if the device does not set it.
std::string property(const KeyValues& properties, const std::string& name);

std::optional<std::string> android_device_name(const KeyValues& properties);
std::optional<std::string> android_version(const KeyValues& properties);
std::optional<std::uint64_t> android_api_level(const KeyValues& properties);

// The SoC in the device's own words: "QTI SM8650", or before Android 12 "lahaina".
std::optional<std::string> android_soc(const KeyValues& properties);

// "Exynos", "Tensor" and so on. Empty for a Snapdragon, and for a SoC that might be one.
std::optional<std::string> non_qualcomm_family(const KeyValues& properties);

}  // namespace ort_runner
