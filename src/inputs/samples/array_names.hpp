#pragma once

#include <set>

#include "core/text.hpp"

// Which of an archive's arrays is meant for which input.
namespace ort_runner {

using NameSet = std::set<std::string>;

// Each array's name in the archive, by the name that it would have as an input.
KeyValues match_names(const Words& arrays, const NameSet& inputs);

// Throws if an array that no input takes is likely meant for an input that the file leaves out.
// That input would otherwise get a default or generated values.
void refuse_misspelt_arrays(const std::string& path, const Words& unused, const Words& left_out);

// The names that the file's arrays would have as inputs, or none for a folder. Refuses a
// misspelling of one of the inputs that are `optional`.
NameSet names_in_archive(const std::string& path, const NameSet& inputs, const NameSet& optional);

}  // namespace ort_runner
