#pragma once

#include "inputs/labels/label_source.hpp"

namespace ort_runner {

// A label has eight columns of float64, and its edges are in the pixels of the model's input.
// Its first row is the picture: its place in the order of COCO's ids, its left, top, right and
// bottom edge, the input's width and height, and whether the boxes have a second class.
// Each further row is a box: its class, its four edges, whether it is a crowd, and that second
// class, which is the category's id where no names say how the model numbers them.
class BoxLabels final : public LabelSource {
 public:
  struct Object {
    std::int64_t number = 0;
    std::int64_t second_number = 0;
    std::array<double, 4> edges{};
    bool is_crowd = false;
  };
  struct Picture {
    std::string name;
    std::size_t order = 0;
    double width = 0;  // 0 if unknown
    double height = 0;
    std::vector<Object> objects;
  };

  Tensor at(std::size_t sample, std::span<const Shape> inputs,
            const std::optional<Framing>& framing) const override;

  std::vector<Picture> pictures;  // by sample
  bool is_in_shares = false;      // of the picture, and else in its pixels
  bool has_second_numbers = false;
};

std::unique_ptr<LabelSource> read_coco_labels(const std::string& path, const LabelledData& data);
std::unique_ptr<LabelSource> read_yolo_labels(const std::string& folder, const LabelledData& data);

}  // namespace ort_runner
