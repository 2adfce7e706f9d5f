#pragma once

#include <functional>
#include <span>

#include "analysis/tasks/kept_answers.hpp"

// Which of two models' boxes are the same ones.
namespace ort_runner {

// A confidence that moves no further has not changed, even if it crosses the threshold.
inline constexpr double kHairOfConfidence = 0.01;

// Intersection over union. Against a crowd, it is the share of `box` that lies in it.
double overlap_of(const Box& box, const Box& other);

// Boxes that are given in shares of `frame` become pixels. Others stay as they are.
std::vector<Box> in_pixels(std::vector<Box> boxes, const Box& frame);

// Its boxes and then its faint ones.
std::vector<Box> all_boxes_of(const Answer& answer);

// For each of `wanted` in turn, the free one of `found` that has its class and overlaps it most,
// and by at least a half.
using BoxPairs = std::vector<std::optional<std::size_t>>;
BoxPairs pair_boxes(std::span<const Box> wanted, std::span<const Box> found,
                    const std::function<bool(std::size_t, std::size_t)>& may_pair = {});

// Counts one sample. Returns the share of all its boxes, the added ones too, that both sides have.
double count_kept_boxes(const Answer& reference, const Answer& own, KeptAnswers& kept);

}  // namespace ort_runner
