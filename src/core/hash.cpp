#include "core/hash.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ort_runner {

std::string content_hash_of_stream(const std::function<std::span<const char>()>& next_piece) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (auto piece = next_piece(); !piece.empty(); piece = next_piece()) {
    XXH3_128bits_update(&state, piece.data(), piece.size());
  }
  const XXH128_hash_t digest = XXH3_128bits_digest(&state);
  return fmt::format("xxh128:{:016x}{:016x}", digest.high64, digest.low64);
}

std::uint64_t seed_for_name(std::uint64_t seed, std::string_view name) {
  return XXH3_64bits_withSeed(name.data(), name.size(), seed);
}

}  // namespace ort_runner
