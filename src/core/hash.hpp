#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace ort_runner {

// "xxh128:" and the digest that `xxhsum -H2` prints, of pieces up to an empty one.
std::string content_hash_of_stream(const std::function<std::span<const char>()>& next_piece);

// Gives each name its own stream of random numbers under one seed.
std::uint64_t seed_for_name(std::uint64_t seed, std::string_view name);

}  // namespace ort_runner
