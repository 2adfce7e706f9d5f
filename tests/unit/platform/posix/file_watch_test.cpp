#include "platform/file_watch.hpp"

#include <algorithm>

#include "platform/file.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::string change_among(Watched which) {
  try {
    check_files(which);
    return "";
  } catch (const FileChanged& change) {
    return change.what();
  }
}

TEST(FileWatch, AFileThatShrinksUnderItsMappingIsAnErrorAndNoCrash) {
  const TemporaryFolder folder;
  const std::string path = folder.write("m.onnx", std::string(1 << 20, 'x'));
  const FileWatch watch;
  const MappedFile file(path, "model");
  std::filesystem::resize_file(path, 10);
  EXPECT_LT(std::ranges::count(file.bytes(), 'x'), 1 << 20);
  EXPECT_THAT(change_among(Watched::kInUse), HasSubstr("m.onnx' was written to"));
}

TEST(FileWatch, AFileThatWasClosedIsLookedAtOnceMoreAndWhenItIsOpenedAgain) {
  const TemporaryFolder folder;
  const std::string path = folder.write("a.npy", "1");
  const FileWatch watch;
  EXPECT_EQ(MappedFile(path, "input file").bytes(), "1");
  EXPECT_EQ(change_among(Watched::kInUse), "");
  std::filesystem::rename(folder.write("b.npy", "2"), path);
  EXPECT_EQ(change_among(Watched::kInUse), "");
  EXPECT_THAT(change_among(Watched::kAll), HasSubstr("a.npy' was replaced"));
  EXPECT_THROW(MappedFile(path, "input file"), FileChanged);
}

}  // namespace
}  // namespace ort_runner::test
