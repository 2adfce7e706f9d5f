#pragma once

#include <span>
#include <string>

#include "core/tensor.hpp"

namespace ort_runner {

// Writes an archive that numpy.load opens, whole or not at all. The parts of a container are named
// "x/0", "x/keys" and "x/values".
void write_npz(const std::string& path, std::span<const NamedTensor> tensors);

}  // namespace ort_runner
