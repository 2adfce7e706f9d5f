#include "engine/providers/qnn.hpp"

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::string without_libraries(const KeyValues& properties,
                              const KeyValues& options = {{"backend_path", "libQnnHtp.so"}}) {
  return qnn_problem(properties, options, true, [](const std::string&) { return false; })
      .value_or("");
}

TEST(Qnn, BeforeAndroid12ThePlatformNamesTheSoc) {
  for (const char* platform : {"exynos9820", "universal9611", "mt6765", "kirin980", "ums512"}) {
    EXPECT_THAT(without_libraries({{"ro.board.platform", platform}}),
                AllOf(HasSubstr("not a Snapdragon"), HasSubstr(platform)));
  }
  for (const char* platform : {"lahaina", "msm8998", "sun", "never-heard-of"}) {
    EXPECT_THAT(
        without_libraries({{"ro.board.platform", platform}, {"ro.soc.manufacturer", "unknown"}}),
        HasSubstr("library is missing"));
  }
}

TEST(Qnn, NnapiIsSuggestedOnlyWhereItExists) {
  const auto on_api = [](const char* level) {
    return without_libraries({{"ro.hardware", "mt6765"}, {"ro.build.version.sdk", level}});
  };
  EXPECT_THAT(on_api("27"), HasSubstr("nnapi"));
  EXPECT_THAT(on_api("26"), AllOf(Not(HasSubstr("nnapi")), HasSubstr("xnnpack")));
}

TEST(Qnn, EachBackendNeedsItsOwnLibraries) {
  const KeyValues snapdragon{{"ro.soc.manufacturer", "QTI"}, {"ro.soc.model", "SM8750P"}};
  EXPECT_THAT(without_libraries(snapdragon, {{"backend_type", "htp"}}),
              HasSubstr("libQnnHtpV79Stub.so, libQnnHtpV79Skel.so\n"));
  EXPECT_THAT(without_libraries(snapdragon, {{"backend_type", "gpu"}}),
              HasSubstr("missing: libQnnGpu.so\n"));
  EXPECT_THAT(without_libraries({{"ro.soc.manufacturer", "Google"}}, {{"backend_type", "cpu"}}),
              HasSubstr("missing: libQnnCpu.so\n"));
  EXPECT_EQ(without_libraries({}), "");
}

}  // namespace
}  // namespace ort_runner::test
