#include "platform/machine/emulation.hpp"

#include <fmt/format.h>

#include "core/android.hpp"
#include "core/text.hpp"
#include "platform/machine/proc_text.hpp"

namespace ort_runner {

std::optional<std::string> find_emulation(const EmulationSigns& signs) {
  const auto android = [&](const char* name) { return property(signs.android_properties, name); };
  const std::string hardware = android("ro.hardware");
  if (android("ro.kernel.qemu") == "1" || android("ro.boot.qemu") == "1" ||
      hardware == "goldfish" || hardware == "ranchu" || hardware == "cutf_cvm") {
    return "this is an Android emulator";
  }
  const std::string& program = signs.program_architecture;
  if (signs.is_wine) return "this Windows program runs under Wine";
  if (!signs.machine_architecture.empty() && program != signs.machine_architecture) {
    return fmt::format("this {} program is translated for an {} CPU", program,
                       signs.machine_architecture);
  }
  const std::string& running = signs.running_architecture;
  if (signs.running_name.starts_with("qemu-") ||
      (!program.empty() && !running.empty() && program != running)) {
    return fmt::format("this {} program runs inside {}", program, signs.running_name);
  }
  const auto vendor = find_field(signs.cpuinfo, "vendor_id");  // Only x86 has the field.
  const bool is_arm_program = program == "aarch64" || program == "32-bit ARM";
  if (is_arm_program && (vendor || android("ro.product.cpu.abilist").starts_with("x86"))) {
    return fmt::format("this {} program is translated for an x86 CPU", program);
  }
  if (signs.is_rosetta || vendor == "VirtualApple")
    return "this x86 program is translated by Rosetta";
  // Arm reserves implementer 0 for software.
  if (contains(signs.cpuinfo, "QEMU TCG") ||
      find_field(signs.cpuinfo, "CPU implementer") == "0x00") {
    return "the CPU is emulated by QEMU";
  }
  return std::nullopt;
}

}  // namespace ort_runner
