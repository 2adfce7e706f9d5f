#include "inputs/labels/box_labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "spec/picture_size.hpp"

namespace ort_runner {

Tensor BoxLabels::at(std::size_t sample, std::span<const Shape> inputs,
                     const std::optional<Framing>& framing) const {
  const Picture& picture = pictures.at(sample);
  const auto [high, wide] = picture_size_in(inputs);
  const Framing frame = framing.value_or(Framing{.width = wide, .height = high});
  double per_x = is_in_shares ? frame.width : 1;
  double per_y = is_in_shares ? frame.height : 1;
  if (picture.width > 0 && picture.height > 0) {
    per_x = frame.width / picture.width;
    per_y = frame.height / picture.height;
    // A copy in another size is the same picture, give or take the rounding of its sides.
    if (std::abs((picture.height * per_x) - frame.height) > 1 + (frame.height / frame.width)) {
      throw bad_input(
          "the labels of '{}' are for a picture of {} x {}, but {} is {} x {}. {}", picture.name,
          picture.width, picture.height, framing ? "it" : "the model's input", frame.width,
          frame.height,
          framing ? "If it is stored rotated, label it as it is shown."
                  : "Give --data the pictures themselves, so that padding and cropping are known.");
    }
  }
  const auto x = [&](double value) { return (value * frame.scale_x) + frame.offset_x; };
  const auto y = [&](double value) { return (value * frame.scale_y) + frame.offset_y; };
  std::vector<std::array<double, 8>> rows{{static_cast<double>(picture.order), x(0), y(0),
                                           x(frame.width), y(frame.height), wide, high,
                                           has_second_numbers ? 1.0 : 0.0}};
  for (const auto& [number, second_number, edges, is_crowd] : picture.objects) {
    rows.push_back({static_cast<double>(number), x(edges[0] * per_x), y(edges[1] * per_y),
                    x(edges[2] * per_x), y(edges[3] * per_y), is_crowd ? 1.0 : 0.0,
                    static_cast<double>(second_number), 0});
  }
  Tensor label(ElementType::kFloat64, {std::ssize(rows), 8});
  std::memcpy(label.bytes().data(), rows.data(), label.bytes().size());
  return label;
}

}  // namespace ort_runner
