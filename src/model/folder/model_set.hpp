#pragma once

#include "spec/case.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// `path` is a model's file, which gives one stage, or an exporter's folder.
ModelSet read_model_set(const std::string& path, const LoopSettings& settings);

}  // namespace ort_runner
