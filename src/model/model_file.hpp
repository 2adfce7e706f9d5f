#pragma once

#include <string>

#include "core/signature.hpp"
#include "model/graph.hpp"

namespace ort_runner {

// Reads an .onnx or .ort file: what it says about itself, and its graph, but no weights. External
// data is listed with the size that it must have, and is not opened. While any copy of the result
// lives, the same file is not read again unless it has changed.
ModelInfo read_model(const std::string& path);

// The external data alone, without the cost of making a Graph.
std::vector<ModelFile> external_data_of(const std::string& path);

// Fills in the real sizes. Throws if a file is missing or too short.
void check_external_data(ModelInfo& model);

// Samples about 4 MiB, and some of every weight. What cannot be read counts as having none.
Denormals find_denormals(const ModelInfo& model);

bool is_ort_format(std::string_view bytes);

// For files that people mistake for a model: what it is and what to do, as the rest of a sentence.
std::optional<std::string_view> foreign_file_advice(std::string_view bytes);

}  // namespace ort_runner
