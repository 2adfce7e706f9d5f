#pragma once

#include "model/editing/model_writer.hpp"

// Figures about inner tensors are computed inside the model, so that none leaves the runtime.
namespace ort_runner {

// The last output of a tapped model: the number of the graph that ran, and then its figures.
inline constexpr const char* kTapOutput = "$taps";

class TapWriter {
 public:
  // The figures are computed in that type.
  TapWriter(ModelWriter& writer, ElementType type, std::size_t graph);

  // Each returns the name of what it makes.
  std::string flat(const std::string& tensor);
  std::string node(std::string_view op, Words inputs, std::string_view attributes = "");

  // Of a flat tensor.
  void add_sum_of_squares(const std::string& values);
  void add_peak(const std::string& values);

  void finish();

 private:
  ModelWriter& writer_;
  ElementType type_;
  std::string one_axis_;
  int made_ = 0;
  Words figures_;
};

}  // namespace ort_runner
