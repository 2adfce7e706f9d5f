#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace ort_runner {

using Text = std::string_view;

struct Flag {
  std::string names;  // "-V,--version"
  std::string value;  // how help shows the value; empty for a flag that takes none
  std::string help;
  std::function<void(Options&, std::string_view value)> apply;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
  std::string example;  // the arguments of a plain run
};

// Every flag, in the order of --help.
std::vector<FlagGroup> flag_groups(Command command);

// How long a run is, and how the model is called.
FlagGroup timing_flags();
FlagGroup calling_flags();
FlagGroup gate_flags();

// Those that only compare or tune has.
FlagGroup comparison_flags(Command command);

}  // namespace ort_runner
