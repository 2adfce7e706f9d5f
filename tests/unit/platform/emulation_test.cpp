#include "platform/machine/emulation.hpp"

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

constexpr const char* kCortexA72 = "CPU implementer\t: 0x41\nCPU part\t: 0xd08\n";
constexpr const char* kXeon = "vendor_id\t: GenuineIntel\nflags\t\t: fpu hypervisor\n";

std::string native(const char* architecture, const char* cpuinfo, const KeyValues& android = {}) {
  return find_emulation({architecture, "ort_runner", architecture, cpuinfo, android}).value_or("");
}

TEST(Emulation, RealCpusAndVirtualMachinesAreNotEmulated) {
  EXPECT_EQ(native("aarch64", kCortexA72), "");
  EXPECT_EQ(native("x86-64", kXeon), "");
  EXPECT_EQ(native("x86-64", "model name\t: QEMU Virtual CPU version 2.5+\n"), "");
  EXPECT_EQ(native("32-bit ARM", kCortexA72,
                   {{"ro.kernel.qemu", "0"}, {"ro.product.cpu.abilist", "arm64-v8a,armeabi-v7a"}}),
            "");
  EXPECT_EQ(find_emulation({.program_architecture = "aarch64"}), std::nullopt);
}

TEST(Emulation, QemuUserIsSeenBehindAForgedCpuinfo) {
  EXPECT_EQ(find_emulation({"aarch64", "aarch64-binfmt-P", "x86-64", kCortexA72}),
            "this aarch64 program runs inside aarch64-binfmt-P");
  EXPECT_EQ(find_emulation({"x86-64", "qemu-x86_64", "x86-64", kXeon}),
            "this x86-64 program runs inside qemu-x86_64");
}

TEST(Emulation, EmulatedMachinesAndTranslators) {
  EXPECT_THAT(native("aarch64", "CPU implementer\t: 0x00\n"), HasSubstr("QEMU"));
  EXPECT_THAT(native("x86-64", "model name\t: QEMU TCG CPU version 2.5+\n"), HasSubstr("QEMU"));
  EXPECT_THAT(native("x86-64", "vendor_id\t: VirtualApple\n"), HasSubstr("Rosetta"));
  EXPECT_THAT(native("aarch64", kXeon), HasSubstr("translated"));
  EXPECT_THAT(native("aarch64", kCortexA72, {{"ro.product.cpu.abilist", "x86_64,arm64-v8a"}}),
              HasSubstr("translated"));
  EXPECT_THAT(native("x86-64", kXeon, {{"ro.boot.qemu", "1"}}), HasSubstr("Android emulator"));
}

TEST(Emulation, OnWindowsAndMacos) {
  const auto on_windows = [](const char* program, const char* machine, bool is_wine = false) {
    return find_emulation(
        {.program_architecture = program, .machine_architecture = machine, .is_wine = is_wine});
  };
  EXPECT_EQ(on_windows("aarch64", "aarch64"), std::nullopt);
  EXPECT_EQ(on_windows("x86-64", "aarch64"),
            "this x86-64 program is translated for an aarch64 CPU");
  EXPECT_THAT(on_windows("x86-64", "x86-64", true).value(), HasSubstr("Wine"));
  EXPECT_THAT(find_emulation({.is_rosetta = true}).value(), HasSubstr("Rosetta"));
}

}  // namespace
}  // namespace ort_runner::test
