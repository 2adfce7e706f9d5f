#pragma once

#include "core/text.hpp"

// Which files --inputs and --data stand for. Nothing here opens one.
namespace ort_runner {

// One path for each file of data, in the order in which they are read: an .npz archive, a .npy
// array, or a folder of ONNX test data.
Words data_paths(const Words& given);

// The folder's input_N.pb files, by their numbers.
Words test_data_inputs(const std::string& folder);

bool is_folder(const std::string& path);

}  // namespace ort_runner
