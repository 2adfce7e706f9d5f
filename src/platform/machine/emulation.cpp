#include "platform/machine/emulation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/android.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"
#include "platform/shared_library.hpp"

namespace ort_runner {

EmulationSigns read_emulation_signs(std::string cpuinfo, KeyValues android_properties) {
  // qemu-user forges /proc/self/exe and /proc/cpuinfo, but not this longer way to the same link.
  const std::string running = fmt::format("/proc/self/task/{}/exe", ::getpid());
  std::error_code unreadable;
  return {.program_architecture = file_architecture(own_executable()).value_or(""),
          .running_name = std::filesystem::read_symlink(running, unreadable).filename(),
          .running_architecture = file_architecture(running).value_or(""),
          .cpuinfo = std::move(cpuinfo),
          .android_properties = std::move(android_properties)};
}

std::optional<std::string> find_emulation(const EmulationSigns& signs) {
  const auto android = [&](const char* name) { return property(signs.android_properties, name); };
  const std::string hardware = android("ro.hardware");
  if (android("ro.kernel.qemu") == "1" || android("ro.boot.qemu") == "1" ||
      hardware == "goldfish" || hardware == "ranchu" || hardware == "cutf_cvm") {
    return "this is an Android emulator";
  }
  const std::string& program = signs.program_architecture;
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
  if (vendor == "VirtualApple") return "this x86 program is translated by Rosetta";
  // Arm reserves implementer 0 for software.
  if (contains(signs.cpuinfo, "QEMU TCG") ||
      find_field(signs.cpuinfo, "CPU implementer") == "0x00") {
    return "the CPU is emulated by QEMU";
  }
  return std::nullopt;
}

}  // namespace ort_runner
