#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command_line.hpp"

namespace ort_runner {

// Splits at blanks outside quotes, as a shell would, but expands nothing. The text was typed on
// `host`, if there is one.
std::vector<std::string> split_words(std::string_view text, const Host* host = nullptr);

// The shortest ends of the paths that tell them apart.
std::vector<std::string> labels_of_paths(const std::vector<std::string>& paths);

// The case of the command line with these words added. A model among them replaces the common one.
Case case_with(const Options& options, const std::vector<std::string>& words);

// Each model, with each --case, with each combination of --vary values.
std::vector<LabelledCase> list_cases(const Options& options);

}  // namespace ort_runner
