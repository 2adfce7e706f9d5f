#include <csignal>

#include "platform/child_process.hpp"
#include "platform/interrupts.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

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

}  // namespace
}  // namespace ort_runner::test
