#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "report/console.hpp"

namespace ort_runner {

enum class Action : std::uint8_t { kRun, kListIo, kInfo, kVersion, kHelp };

struct Options {
  Action action = Action::kRun;
  Case measured;
  bool json_output = false;
  ProgressMode progress = ProgressMode::kAuto;
  std::optional<std::string> output_dir;
  std::vector<std::string> command_line;
};

// The first word is the program's name. Throws an Error for bad flags.
Options parse_options(const std::vector<std::string>& command_line);

std::string help_text();

}  // namespace ort_runner
