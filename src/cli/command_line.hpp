#pragma once

#include "spec/settings.hpp"

namespace ort_runner {

// The first word is the program's name. Throws an Error for bad flags.
Options parse_options(const Words& command_line);

// Applies flags and bare paths on top of what the options hold.
void read_words(const Words& words, Options& options);

// With whatever depends on several flags at once checked and settled.
Case finished_case(const Options& options);

std::string help_text(Command command = kRun);

}  // namespace ort_runner
