#include "cli/loose_words.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

TEST(Wildcards, FitEachStepOfAPathAndLeaveHiddenFilesOut) {
  const TemporaryFolder folder;
  for (const char* name : {"a/10.npz", "a/9.NPZ", "a/.part.npz", "a/9.npz2", "b/1.npz", "cc/2.npz"})
    folder.write(name, "");
  const auto found = [&](const char* pattern) {
    Words names;
    for (const std::filesystem::path path : expand_wildcards((folder.path() / pattern).string()))
      names.push_back(path.lexically_relative(folder.path()).generic_string());
    return names;
  };
  EXPECT_THAT(found("?/*.npz"), ElementsAre("a/9.NPZ", "a/10.npz", "b/1.npz"));
  EXPECT_THAT(found("*/2.npz"), ElementsAre("cc/2.npz"));
  EXPECT_THAT(found("none/*.npz"), ElementsAre("none/*.npz"));
}

}  // namespace
}  // namespace ort_runner::test
