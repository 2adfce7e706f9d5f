#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ort_runner {

// Writes `source` as a file that needs nothing from its folder, and that can stand in for
// `original`: it gets that model's inputs, outputs and metadata. With a name for `side_file`, its
// weights lie in that file beside it. Throws Error and Malformed.
void write_standalone(const std::string& source, const std::string& original,
                      const std::filesystem::path& target,
                      const std::optional<std::string>& side_file);

}  // namespace ort_runner
