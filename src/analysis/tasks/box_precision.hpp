#pragma once

#include <array>
#include <map>

#include "analysis/accuracy/shares.hpp"

namespace ort_runner {

// Mean average precision, as COCO's evaluation defines it for boxes.
class BoxPrecision {
 public:
  // One for each least overlap: 0.5, 0.55 and so on up to 0.95.
  using ByOverlap = std::array<double, 10>;

  // `found` has the surest first. Between pictures, `order` settles equal confidences.
  void add(std::span<const Box> found, std::span<const Box> truths, std::uint32_t order);

  // Over all samples, and then with each group of the jackknife left out in turn.
  std::vector<ByOverlap> means() const;

 private:
  struct Detection {
    float score = 0;
    std::uint32_t order = 0;
    std::uint16_t is_right = 0;     // a bit for each overlap
    std::uint16_t is_in_crowd = 0;  // the same
    std::uint8_t group = 0;
  };
  struct OfClass {
    std::vector<Detection> detections;
    std::array<double, kJackknifeGroups> truths{};
  };

  static double average(std::span<const Detection> sorted, double truths, std::size_t overlap,
                        std::size_t without_group);

  std::map<std::int64_t, OfClass> classes_;
  std::size_t samples_ = 0;
};

}  // namespace ort_runner
