#pragma once

#include <functional>
#include <map>

#include "analysis/layers/output_sketch.hpp"
#include "model/conversion/conversion.hpp"

namespace ort_runner {

// Models with some units converted, each run at most once. Errors are as OutputSketch gives them.
class SpliceTrials {
 public:
  using Run = std::function<OutputSketch(const Converted&)>;

  SpliceTrials(OutputSketch reference_outputs, Run run)
      : reference(std::move(reference_outputs)), run_(std::move(run)) {}

  const OutputSketch& outputs_of(const Converted& model) {
    const auto found = tried_.find(model);
    return found != tried_.end() ? found->second : tried_.emplace(model, run_(model)).first->second;
  }

  double error_of(const Converted& model) {
    return reference.error_between(reference, outputs_of(model));
  }

  double error_between(const Converted& a, const Converted& b) {
    return reference.error_between(outputs_of(a), outputs_of(b));
  }

  std::size_t count() const { return tried_.size(); }

  const OutputSketch reference;

 private:
  Run run_;
  std::map<Converted, OutputSketch> tried_;
};

}  // namespace ort_runner
