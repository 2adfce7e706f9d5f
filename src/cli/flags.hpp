#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace ort_runner {

struct Flag {
  std::string names;  // "-V,--version"
  std::string value;  // how help shows the value; empty for a flag that takes none
  std::string help;
  std::function<void(Options&, std::string_view value)> apply;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

// Every flag, in the order of --help.
std::vector<FlagGroup> flag_groups(Command command);

// Those that only compare or tune has.
FlagGroup comparison_flags(Command command);

}  // namespace ort_runner
