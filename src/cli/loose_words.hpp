#pragma once

#include "spec/settings.hpp"

namespace ort_runner {

// The paths that fit `*` and `?`, whatever their case, or else the pattern itself.
Words expand_wildcards(const std::string& pattern);

// Gives each flag its value as one word, where a shell has made several of it: `--dim a = 1`,
// `--dim a=1, b=2`, and the files of `--inputs sets/*.npz`, which each get the flag. Where the
// shell leaves wildcards alone, those of such files and of bare paths are expanded.
Words regroup_words(const Words& words, const std::vector<Setting>& rows);

}  // namespace ort_runner
