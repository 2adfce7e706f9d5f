#pragma once

#include <span>

#include "render/document.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

// One case's worst samples, and what their answers mean.
struct WorstOfCase {
  std::string name;
  std::span<const WorstSample> samples;
  std::optional<TaskKind> task;
  std::span<const std::string> class_names = {};
  bool has_several_outputs = false;
};

// A table, and for the page the samples as people would look at them.
Section worst_samples_section(std::span<const WorstOfCase> cases, Medium medium);
Section worst_section(const Accuracy& accuracy, const Row& names, Medium medium);

}  // namespace ort_runner
