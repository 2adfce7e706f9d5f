#pragma once

#include <string>
#include <vector>

namespace ort_runner {

// Does what the command line asks, prints any error, and returns the exit code.
int run_command_line(const std::vector<std::string>& command_line);

}  // namespace ort_runner
