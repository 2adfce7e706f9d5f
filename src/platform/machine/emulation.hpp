#pragma once

#include <optional>
#include <string>

#include "core/text.hpp"

namespace ort_runner {

struct EmulationSigns {
  std::string program_architecture;  // as file_architecture() names it
  // The executable that the kernel runs for this process: this program, or its emulator.
  std::string running_name;
  std::string running_architecture;
  std::string cpuinfo;
  KeyValues android_properties;
  std::string machine_architecture;  // on Windows
  bool is_wine = false;
  bool is_rosetta = false;  // on macOS
};

// How the CPU is emulated, as a clause. A virtual machine on a real CPU is not emulation.
std::optional<std::string> find_emulation(const EmulationSigns& signs);

}  // namespace ort_runner
