#pragma once

#include "inputs/loop/links.hpp"

// What a stream's single integers are for, going by their uses.
namespace ort_runner {

enum class KeptNumber : std::uint8_t { kNone, kPosition, kCacheSize };

KeptNumber kept_number_in(const StageGraph& stage, const std::vector<Link>& states,
                          std::size_t input);

// The position to start from, given a first call at 0: a cache that starts full takes up those
// before it.
std::int64_t first_position(const StageGraph& stage, const Inference& inference, std::size_t input);

// How many positions one call takes, from that input on.
std::int64_t positions_read(const StageGraph& stage, const Inference& inference, std::size_t input);

}  // namespace ort_runner
