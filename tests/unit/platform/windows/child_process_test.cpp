#include "platform/child_process.hpp"
#include "platform/interrupts.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// cmd.exe does not take a quoted command as other programs do, so it gets a file.
ExitStatus status_of(const std::string& script, Words& lines) {
  const TemporaryFolder folder;
  ChildProcess child({folder.write("script.bat", "@echo off\r\n" + script)},
                     [&](std::string_view line) { lines.emplace_back(line); });
  while (!child.has_exited()) wait_for_input({}, 0.01);
  return child.finish();
}

TEST(ChildProcess, GivesItsExitCodeAndItsLinesWithoutCarriageReturns) {
  Words lines;
  const ExitStatus status = status_of("echo one\r\necho two>&2\r\nexit 9\r\n", lines);
  EXPECT_EQ(std::tuple(status.code, status.crash()), std::tuple(9, std::nullopt));
  EXPECT_THAT(lines, ElementsAre("one", "two"));
}

TEST(ChildProcess, IsKilledWithWhatItStarted) {
  const TemporaryFolder folder;
  bool has_started = false;
  folder.write("inner.bat", "@echo started\r\n:again\r\n@goto again\r\n");
  ChildProcess child({folder.write("outer.bat", "@cmd /c \"%~dp0inner.bat\"\r\n")},
                     [&](std::string_view) { has_started = true; });
  while (!has_started) ASSERT_FALSE(child.wait(30));
  EXPECT_TRUE(child.end().was_killed());
  // Both had the other end.
  EXPECT_EQ(child.channel().receive(), std::nullopt);
}

TEST(ChildProcess, AMissingProgramIsNotStarted) {
  ChildProcess child({"no such program"}, [](std::string_view) {});
  EXPECT_TRUE(child.wait(30));
  EXPECT_EQ(child.finish().code, ChildProcess::kNotStarted);
}

TEST(ExitStatus, NamesAnException) {
  EXPECT_EQ(ExitStatus{static_cast<int>(0xC00000FD)}.crash(),
            "exception 0xC00000FD (stack overflow)");
  EXPECT_EQ(ExitStatus{-1}.crash(), std::nullopt);
}

}  // namespace
}  // namespace ort_runner::test
