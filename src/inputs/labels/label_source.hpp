#pragma once

#include <memory>
#include <span>

#include "inputs/samples/sample_notes.hpp"
#include "model/folder/class_names.hpp"

namespace ort_runner {

// Labels that lie apart from the data: a table, transcripts, COCO's JSON or YOLO's folder.
class LabelSource {
 public:
  virtual ~LabelSource() = default;

  // With the classes that it names as their numbers. Only boxes need the last two: the shapes of
  // this sample's inputs, and how it was prepared. Without a framing, the input is the picture.
  virtual Tensor at(std::size_t sample, std::span<const Shape> inputs,
                    const std::optional<Framing>& framing) const = 0;

  std::string origin;  // "the column 'label' of 'labels.csv'"
};

struct LabelledData {
  std::size_t samples = 0;
  Words files;  // one for each sample, or none. Of prepared data, the pictures and sounds
  ClassNames classes;
  bool are_transcripts = false;  // the model makes text, so a label is text whatever it says
};

// `path` is a folder, or any file but an array. Throws unless each sample gets its label.
std::unique_ptr<LabelSource> open_label_source(const std::string& path, const LabelledData& data);

}  // namespace ort_runner
