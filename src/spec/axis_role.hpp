#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ort_runner {

// What an open axis stands for.
// clang-format off
enum class AxisRole : std::uint8_t { kUnknown, kBatch, kNewTokens, kImageSide, kCropSide, kMapSide,
                                     kCache, kTokens, kAudio, kAudioChunk, kFrames, kFrameChunk };
// clang-format on

struct RoleFacts {
  std::string_view noun;
  std::int64_t size = 0;  // the typical one
  bool is_sequence = false;
};

// In the order of AxisRole.
inline constexpr auto kAxisRoles = std::to_array<RoleFacts>({
    {"an unknown role"},
    {"a batch", 1},
    {"new tokens beside a cache", 1, true},
    {"an image side", 512},
    {"a classifier's image side", 224},
    {"a side of a feature map or volume", 64},
    {"a cache of tokens", 128},
    {"a sequence", 128, true},
    {"audio samples", 160'000, true},
    {"a streamed chunk of audio", 512, true},
    {"frames of features", 500, true},
    {"a streamed chunk of frames", 32, true},
});

inline const RoleFacts& role_facts(AxisRole role) {
  return kAxisRoles.at(static_cast<std::size_t>(role));
}

}  // namespace ort_runner
