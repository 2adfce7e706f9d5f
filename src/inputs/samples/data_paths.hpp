#pragma once

#include "core/text.hpp"

// Which files --inputs and --data stand for. Nothing here opens one.
namespace ort_runner {

// One path for each file of data, in the order in which they are read: an .npz archive, a .npy
// array, or a folder of ONNX test data.
Words data_paths(const Words& given);

// The names of the other files in those folders, less the labels.
Words files_passed_over(const Words& given, const std::optional<std::string>& labels);

// Whether a folder is pictures, sound or text rather than tensors, by the names in it. A folder's
// name ends in a slash.
bool needs_preparing(const Words& names);

// The same for one file.
bool file_needs_preparing(const std::string& path);

// The folder's input_N.pb files, by their numbers.
Words test_data_inputs(const std::string& folder);

bool is_folder(const std::string& path);

}  // namespace ort_runner
