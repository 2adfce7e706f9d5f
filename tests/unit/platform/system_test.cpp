#include <csignal>

#include "platform/child_process.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/cgroup.hpp"
#include "platform/machine/proc_text.hpp"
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

TEST(SharedLibrary, NamesTheProblem) {
  const TemporaryFolder folder;
  std::string header = std::string("\177ELF").append(60, '\0');
  header[18] = 8;
  EXPECT_EQ(library_problem(folder.path() / "none.so"), "does not exist");
  EXPECT_THAT(library_problem(folder.write("text.so", "hello")).value(), HasSubstr("not an ELF"));
  EXPECT_THAT(library_problem(folder.write("mips.so", header)).value(), HasSubstr("ELF machine 8"));
  EXPECT_EQ(library_problem(own_executable()), std::nullopt);
}

void ignore_line(std::string_view) {}

ExitStatus status_of(const std::string& script) {
  ChildProcess child({"/bin/sh", "-c", script}, ignore_line);
  while (!child.has_exited()) wait_for_input({}, 0.001);
  return child.end();
}

TEST(ChildProcess, TellsAnExitCodeFromASignal) {
  EXPECT_EQ(status_of("exit 9").code, 9);
  EXPECT_EQ(status_of("exit 9").signal, 0);
  EXPECT_EQ(status_of("kill -TERM $$").signal, SIGTERM);
  EXPECT_EQ(ChildProcess({"/bin/sh", "-c", "sleep 100"}, ignore_line).end().signal, SIGKILL);
}

TEST(ChildProcess, KeepsMessagesApartFromWhatItPrints) {
  std::vector<std::string> lines;
  ChildProcess child({"/bin/sh", "-c", "echo one; printf two >&2; cat <&3 >&3"},
                     [&](std::string_view line) { lines.emplace_back(line); });
  const std::string message("a\0b", 3);
  ASSERT_TRUE(child.channel().send(message));
  while (!child.wait(1)) {
  }
  EXPECT_THAT(lines, ElementsAre("one"));
  EXPECT_EQ(child.channel().receive(), message);
  EXPECT_TRUE(child.finish().was_killed());
  EXPECT_THAT(lines, ElementsAre("one", "two"));
  EXPECT_EQ(child.channel().receive(), std::nullopt);
}

TEST(ChildProcess, ItsOutputEndsWithItAndNotWithItsChannel) {
  EXPECT_EQ(output_of({"/bin/sh", "-c", "exec 3>&-; sleep 0.05; echo late"}, 30), "late\n");
  EXPECT_EQ(output_of({"/no/such/program"}, 30), "");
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
