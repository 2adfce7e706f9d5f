#pragma once

#include "inputs/labels/label_source.hpp"

namespace ort_runner {

// From a table, from lines of "ID text", from a line for each sample, or from a folder that has a
// .txt file for each.
std::unique_ptr<LabelSource> read_transcripts(const std::string& path, const LabelledData& data);

}  // namespace ort_runner
