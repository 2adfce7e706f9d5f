#pragma once

#include "inputs/samples/data_paths.hpp"
#include "spec/case.hpp"

namespace ort_runner {

inline Words data_set_paths(const InputSettings& settings) { return data_paths(settings.archives); }
inline Words files_in(const std::string& folder, std::string_view) {
  return test_data_inputs(folder);
}

}  // namespace ort_runner
