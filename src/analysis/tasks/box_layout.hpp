#pragma once

#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/task.hpp"

// Where a detector's outputs have their boxes, and how those are read.
namespace ort_runner {

// The columns from `first` on, of an output that has a row for each box.
struct BoxColumns {
  std::size_t output = 0;
  std::size_t width = 1;  // of a whole row
  std::size_t first = 0;
  bool is_transposed = false;

  BoxColumns from(std::size_t column) const { return {output, width, column, is_transposed}; }
};

class BoxCells {
 public:
  BoxCells(SampleOutputs outputs, const BoxColumns& columns)
      : rows(outputs[columns.output]->count() / columns.width),
        values_(*outputs[columns.output]),
        columns_(columns) {}

  double operator()(std::size_t row, std::size_t column = 0) const {
    column += columns_.first;
    return values_[columns_.is_transposed ? (column * rows) + row
                                          : (row * columns_.width) + column];
  }

  bool all_rows(const auto& holds) const {
    for (std::size_t row = 0; row < rows; ++row)
      if (!holds(row)) return false;
    return true;
  }

  std::size_t rows;

 private:
  Numbers values_;
  BoxColumns columns_;
};

struct BoxLayout {
  enum class Scores : std::uint8_t {
    kProbabilities,
    kTimesObjectness,  // which is the column before them
    kSoftmax,          // DETR's logits, with "no object" after the classes
    kSigmoids,         // its other kinds, where one query can give several classes
  };

  BoxColumns edges;
  BoxColumns scores;
  std::optional<BoxColumns> labels;  // without them, each class has a column of scores
  std::size_t classes = 1;
  std::int64_t first_class = 0;
  Scores scoring = Scores::kProbabilities;
  bool is_centred = false;  // a centre and a size, where others have two corners
  bool is_y_first = false;
  bool needs_nms = false;
  std::string reason;

  bool is_detr() const { return scoring >= Scores::kSoftmax; }

  // The defaults of Transformers and of Ultralytics.
  double threshold() const { return is_detr() ? 0.5 : 0.25; }

  // Whether the values could be those of rows after NMS, in this order of columns.
  bool fits_rows(SampleOutputs outputs) const;

  // Those above that confidence, the surest first.
  std::vector<Box> boxes(SampleOutputs outputs, double floor) const;
};

// The likeliest first. There are several where a sample without boxes leaves the order open.
std::vector<BoxLayout> find_box_layouts(const TaskEvidence& evidence);

}  // namespace ort_runner
