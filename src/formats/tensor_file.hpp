#pragma once

#include <string>

#include "formats/npy.hpp"
#include "spec/input_plan.hpp"

// Files that hold one value: the .pb files of ONNX's test data, and raw data.
namespace ort_runner {

// A recipe's entry for a file of nothing but elements, whose type and shape are the recipe's.
inline constexpr std::string_view kRawEntry = "raw";

// Whether the file has a type and a shape of its own, or is named as if it had.
bool describes_itself(const std::string& path, std::string_view bytes);

// Of a file that holds one TensorProto.
Tensor read_tensor_file(const std::string& path);

struct FileHeader {
  std::string name;
  NpyHeader array;  // of a sequence, its first item
  std::int64_t items = 1;
  std::string entry;  // for the recipe: how the tensors are wrapped
};

// A .pb file does not say whether it holds a tensor, a sequence or an optional; `declared` does.
// Reads no data.
FileHeader read_file_header(const std::string& path, const ValueType& declared);

NamedTensor load_input_file(const InputRecipe& recipe);

}  // namespace ort_runner
