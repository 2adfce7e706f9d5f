#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "report/console.hpp"
#include "report/render/render.hpp"

namespace ort_runner {

enum class Action : std::uint8_t { kRun, kListIo, kInfo, kVersion, kHelp };

enum class Command : std::uint8_t { kRun, kCompare, kTune, kShow };

struct Options {
  Command command = Command::kRun;
  Action action = Action::kRun;
  Case measured;
  Format format = Format::kHuman;
  ProgressMode progress = ProgressMode::kAuto;
  std::optional<std::string> output_dir;
  std::vector<std::string> command_line;
  std::set<std::string> given_flags;

  // For compare and tune; show has its report in `models`.
  std::vector<std::string> models;
  std::vector<std::string> variations;
  std::vector<std::string> cases;
  CompareSettings comparison;
};

// The first word is the program's name. Throws an Error for bad flags.
Options parse_options(const std::vector<std::string>& command_line);

// The two halves of parse_options(): reading the words, and what depends on several flags at once.
Options parse_flags(const std::vector<std::string>& command_line);
Case finished_case(const Options& options);

std::string help_text(Command command = Command::kRun);

}  // namespace ort_runner
