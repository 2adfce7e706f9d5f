#pragma once

#include "core/error.hpp"
#include "core/warning.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// In natural order.
Words files_in(const std::string& folder, std::string_view extension);

// One for each data set of --inputs, in order: an .npz archive, or a folder of input_N.pb files.
Words data_set_paths(const InputSettings& settings);

// Points every input at the files of --inputs: .npz archives, and folders of ONNX test data.
InputPlan plan_data_files(const std::vector<PlannedInput>& inputs, const InputSettings& settings,
                          std::vector<Warning>& warnings);

}  // namespace ort_runner
