#pragma once

#include <filesystem>
#include <string>

namespace ort_runner {

enum class WeightPlace : std::uint8_t { kInside, kBeside };

// Of the file beside a model that holds its weights.
inline constexpr const char* kSideFileSuffix = ".data";

// Writes `source` as a file that needs nothing from its folder, and that can stand in for
// `original`: it gets that model's inputs, outputs and metadata. Throws Error and Malformed.
void write_standalone(const std::string& source, const std::string& original,
                      const std::filesystem::path& target, WeightPlace place);

}  // namespace ort_runner
