#include "platform/child_process.hpp"

#include <cstdlib>

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// No test: the far end of the two below, since Windows has no shell that can use a channel.
TEST(AsAChild, DISABLED_AnswersWithItsArguments) {
  const Channel parent = ChildProcess::channel_to_parent();
  while (const auto message = parent.receive()) {
    if (message == "exit") exit_at_once({9});
    write_to(Stream::kErr, "printed\r\n");
    parent.send(*message);
    for (int i = 1; __argv[i] != nullptr; ++i) parent.send(__argv[i]);
  }
}

Words this_program_with(Words words) {
  words.insert(words.begin(), {own_executable().string(), "--gtest_also_run_disabled_tests",
                               "--gtest_filter=AsAChild.*"});
  return words;
}

TEST(ChildProcess, GetsItsWordsWholeAndKeepsMessagesApartFromWhatItPrints) {
  const Words words{"two words", R"(C:\a b\)", R"(say \"x" \\)", "", "模型", "*"};
  Words lines;
  ChildProcess child(this_program_with(words),
                     [&](std::string_view line) { lines.emplace_back(line); });
  const std::string message(300'000, '\0');
  ASSERT_TRUE(child.channel().send(message));
  while (!child.wait(1)) {
  }
  EXPECT_EQ(child.channel().receive(), message);
  for (const std::string& word : words) EXPECT_EQ(child.channel().receive(), word);
  EXPECT_FALSE(child.wait(0.01));
  EXPECT_TRUE(child.finish().was_killed());
  EXPECT_THAT(lines, testing::Contains("printed"));
  EXPECT_EQ(child.channel().receive(), std::nullopt);
}

TEST(ChildProcess, KeepsItsOwnExitCode) {
  ChildProcess child(this_program_with({}), [](std::string_view) {});
  child.channel().send("exit");
  EXPECT_EQ(child.channel().receive(), std::nullopt);
  const ExitStatus status = child.end();
  EXPECT_EQ(status.code, 9);
  EXPECT_EQ(status.crash(), std::nullopt);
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
