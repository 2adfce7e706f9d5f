#pragma once

#include <string>

#include "core/signature.hpp"
#include "model/graph.hpp"

namespace ort_runner {

// Reads what an .onnx or .ort file says about itself, and its graph, but no weights. External data
// is listed with the size that it must have, and not looked at.
ModelInfo read_model(const std::string& path);

// Reads the nodes and the small constants.
Graph read_graph(const std::string& path);

// Fills in the real sizes. Throws if a file is missing or too short.
void check_external_data(ModelInfo& model);

}  // namespace ort_runner
