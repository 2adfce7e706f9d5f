#include "platform/system.hpp"
#include "platform/machine/cgroup.hpp"
#include "platform/machine/proc_text.hpp"
#include "platform/machine/sensors.hpp"
#include "platform/scratch_file.hpp"
#include "platform/shared_library.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::string mapping(std::string_view path, int size, int rss, int pss, int dirty, int anonymous) {
  return fmt::format(
      "7f00-7f10 rw-p 00000000 fe:00 12     {}\nSize: {} kB\nRss: {} kB\nPss: {} kB\n"
      "Pss_Dirty: 999 kB\nPrivate_Dirty: {} kB\nAnonymous: {} kB\nSwap: 1 kB\nVmFlags: rd wr\n",
      path, size, rss, pss, dirty, anonymous);
}

TEST(Smaps, SplitsMemoryByWhoOwnsIt) {
  const MemoryUsage usage =
      parse_smaps(mapping("", 100, 80, 80, 80, 80) + mapping("[heap]", 20, 10, 10, 10, 10) +
                      mapping("/lib/libonnxruntime.so", 900, 500, 300, 4, 4) +
                      // Just downloaded: dirty in the page cache, but not this process's own.
                      mapping("/my models/w.bin", 64, 32, 16, 32, 0),
                  {"/my models/w.bin"});
  EXPECT_EQ(usage.anonymous_pss, 94 * 1024);
  EXPECT_EQ(usage.anonymous_private_dirty, 94 * 1024);
  EXPECT_EQ(usage.other_file_rss, 496 * 1024);
  EXPECT_EQ(usage.model_file_mapped, 64 * 1024);
  EXPECT_EQ(usage.model_file_rss, 32 * 1024);
  EXPECT_EQ(usage.model_file_pss, 16 * 1024);
  EXPECT_EQ(usage.swapped, 4 * 1024);
}

TEST(ProcText, AMissingFieldIsNotZero) {
  EXPECT_EQ(find_kilobytes("VmPeak:\t 9 kB\nVmHWM:\t  12 kB\n", "VmHWM"), 12 * 1024);
  EXPECT_EQ(find_kilobytes("VmPeak:\t 9 kB\n", "VmHWM"), std::nullopt);
}

TEST(ProcText, NamesArmCoresByPart) {
  EXPECT_EQ(parse_cpu_name("model\t: 1\nmodel name\t: AMD EPYC\n"), "AMD EPYC");
  EXPECT_EQ(parse_cpu_name("CPU part\t: 0xd05\nCPU part\t: 0xd0b\nCPU part\t: 0xd05\n"),
            "2 x ARM part 0xd05, 1 x ARM part 0xd0b");
  EXPECT_EQ(parse_cpu_name(""), std::nullopt);
}

TEST(Cgroup, V2TakesTheTightestLimitOnTheWayUp) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "0::/pod/app\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/app/memory.max", "4096\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), 1.5);
  EXPECT_EQ(cgroup_memory_limit(root.path()), 4096);
}

TEST(Cgroup, V1InAContainerThatSeesOnlyItsOwnGroup) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), 2);
  EXPECT_EQ(cgroup_memory_limit(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_cpu_quota(root.path()), std::nullopt);
}

// The start of an ELF, a PE and a Mach-O file, each for a processor of that format's number 8.
Words foreign_binaries() {
  Words headers{"\177ELF", "MZ", "\xCF\xFA\xED\xFE\x08"};
  for (std::string& header : headers) header.resize(128);
  headers[0][18] = 8;
  headers[1][60] = 64;
  headers[1].replace(64, 2, "PE")[68] = 8;
  return headers;
}

TEST(SharedLibrary, NamesTheProblem) {
  const TemporaryFolder folder;
  EXPECT_EQ(library_problem((folder.path() / "none.so").string()), "does not exist");
  const std::string not_one = fmt::format("is not {}", kThisSystem.library_kind);
  EXPECT_EQ(library_problem(folder.write("text.so", "MZ")), not_one);
  Words problems;
  for (const std::string& header : foreign_binaries())
    problems.push_back(library_problem(folder.write("foreign.so", header)).value());
  EXPECT_THAT(problems, testing::UnorderedElementsAre(not_one, not_one, HasSubstr(" machine 8")));
  EXPECT_EQ(library_problem(own_executable().string()), std::nullopt);
}

TEST(SharedLibrary, KnowsArmInEachFormat) {
  Words headers = foreign_binaries();
  headers[0][18] = '\xB7';
  headers[1].replace(68, 2, "\x64\xAA");
  headers[2].replace(4, 4, bytes_of(0x0100000C));
  for (const std::string& header : headers)
    EXPECT_EQ(binary_kind(header).value().architecture, "aarch64");
}

TEST(Battery, AsMacosPrintsIt) {
  const auto read = [](const std::string& state) {
    const auto battery = parse_pmset("Now drawing from 'AC Power'\n -InternalBattery-0 (id=12)\t" +
                                     state + " present: true\n");
    return fmt::format("{} {}", battery.value().percent, battery->status);
  };
  EXPECT_EQ(read("85%; discharging; 4:10 remaining"), "85 discharging");
  EXPECT_EQ(read("80%; AC attached; not charging"), "80 not charging");
  EXPECT_EQ(read("100%; charged; 0:00 remaining"), "100 full");
  EXPECT_FALSE(parse_pmset("Now drawing from 'AC Power'\n"));
}

TEST(ScratchFile, AppendsAtItsEndAfterARead) {
  const TemporaryFolder folder;
  std::string text(4, ' ');
  {
    ScratchFile file(folder.path());
    file.append("abc");
    file.read(0, std::span(text).first(1));
    file.append("def");
    file.leave_memory();
    file.read(2, text);
  }
  EXPECT_EQ(text, "cdef");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(StagedFile, AppearsWholeOrNotAtAll) {
  const TemporaryFolder folder;
  const std::string target = folder.write("model", "earlier");
  StagedFile(target).append("half");
  EXPECT_EQ(read_text(target), "earlier");
  {
    StagedFile file(target);
    file.append("whole");
    std::ofstream(file.path().string() + ".data") << "weights";
    EXPECT_FALSE(file.move_to_new(target));
    file.move_to(target);
  }
  EXPECT_EQ(read_text(target), "whole");
  EXPECT_EQ(read_text(target + ".data"), "weights");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
  EXPECT_THAT(error_of([&] { StagedFile(target + "/below").append(""); }),
              HasSubstr("model/below"));
}

}  // namespace
}  // namespace ort_runner::test
