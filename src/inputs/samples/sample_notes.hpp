#pragma once

#include <optional>
#include <string>

#include "core/tensor.hpp"

namespace ort_runner {

// Where a picture lies in the model's input: input pixel = picture pixel * scale + offset.
struct Framing {
  double width = 0;  // of the picture, after its EXIF rotation
  double height = 0;
  double scale_x = 1;
  double scale_y = 1;
  double offset_x = 0;
  double offset_y = 0;
};

// What is known of the picture, the sound or the text that a sample was prepared from.
struct SampleNotes {
  std::optional<Framing> framing;
  std::optional<std::string> picture;  // the path of a small JPEG of the model's input
  std::optional<std::string> text;
  std::optional<double> media_ms;
};

}  // namespace ort_runner
