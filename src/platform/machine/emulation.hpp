#pragma once

#include <optional>
#include <string>

#include "core/text.hpp"

namespace ort_runner {

struct EmulationSigns {
  std::string program_architecture;  // as elf_architecture() names it
  // The executable that the kernel runs for this process: this program, or its emulator.
  std::string running_name;
  std::string running_architecture;
  std::string cpuinfo;
  KeyValues android_properties;
};

EmulationSigns read_emulation_signs(std::string cpuinfo, KeyValues android_properties);

// How the CPU is emulated, as a clause. A virtual machine on a real CPU is not emulation.
std::optional<std::string> find_emulation(const EmulationSigns& signs);

}  // namespace ort_runner
