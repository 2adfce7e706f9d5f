#pragma once

#include "spec/settings.hpp"

namespace ort_runner {

// Gives each flag its value as one word, where a shell has made several of it: `--dim a = 1`,
// `--dim a=1, b=2`, and the files of `--inputs sets/*.npz`, which each get the flag.
Words regroup_words(const Words& words, const std::vector<Setting>& rows);

}  // namespace ort_runner
