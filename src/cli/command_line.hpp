#pragma once

#include "spec/settings.hpp"

namespace ort_runner {

// The first word is the program's name. Throws an Error for bad flags. `options` holds what no
// flag can say.
Options parse_options(const Words& command_line, Options options = {});

// Applies flags and bare paths on top of what the options hold.
void read_words(const Words& words, Options& options);

// With whatever depends on several flags at once checked and settled.
Case finished_case(const Options& options);

// A model's path as it was typed, which under ort_device is not where it lies.
std::string as_typed(const std::string& model, const Options& options);

std::string help_text(Command command = kRun);

}  // namespace ort_runner
