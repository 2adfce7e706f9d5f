#include "engine/messages.hpp"
#include "engine/ort/ort_options.hpp"
#include "engine/providers/nnapi.hpp"
#include "engine/providers/placement_log.hpp"
#include "engine/providers/provider_choice.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::vector<Placement> logged_placement(std::initializer_list<std::string_view> messages) {
  PlacementLog log;
  for (const std::string_view message : messages) log.read(message);
  return log.placement();
}

TEST(PlacementLog, OneProvider) {
  const auto placement =
      logged_placement({"Node placements",
                        " All nodes placed on [CPUExecutionProvider]. Number of nodes: 25", "  x"});
  ASSERT_EQ(placement.size(), 1);
  EXPECT_EQ(placement[0].provider, "cpu");
  EXPECT_EQ(placement[0].nodes, 25);
}

TEST(PlacementLog, InsertedCopiesAreNotTheProvidersWork) {
  const auto placement = logged_placement(
      {"Node placements", " Node(s) placed on [WebGpuExecutionProvider]. Number of nodes: 1",
       "  MemcpyToHost (Memcpy)", " Node(s) placed on [CPUExecutionProvider]. Number of nodes: 2",
       "  Det (a (b) [c])", "  Det ()", "  Unrelated (line)"});
  ASSERT_EQ(placement.size(), 2);
  EXPECT_EQ(placement[0].provider, "webgpu");
  EXPECT_EQ(placement[0].nodes, 0);
  EXPECT_THAT(placement[1].operators, ElementsAre(testing::Pair("Det", 2)));
}

TEST(ProviderOptions, XnnpackAlwaysGetsAThreadCount) {
  const auto threads = [](const SessionSettings& settings) {
    return provider_options_with_defaults(settings, 8).at("intra_op_num_threads");
  };
  EXPECT_EQ(threads({.provider = "xnnpack"}), "8");
  EXPECT_EQ(threads({.provider = "xnnpack", .threads = 2}), "2");
  EXPECT_EQ(threads({.provider = "xnnpack", .provider_options = {{"intra_op_num_threads", "3"}}}),
            "3");
}

TEST(ProviderOptions, NnapiAvoidsTheReferenceDriverUnlessAsked) {
  const auto flags = [](const KeyValues& given) {
    return nnapi_flags(provider_options_with_defaults({"nnapi", given}, 1));
  };
  EXPECT_EQ(flags({}), 4);
  EXPECT_EQ(flags({{"use_fp16", "1"}, {"cpu_disabled", "0"}}), 1);
  EXPECT_EQ(flags({{"cpu_only", "1"}}), 8);
  EXPECT_THAT(error_of([&] { flags({{"fp16", "1"}}); }), HasSubstr("use_fp16"));
}

TEST(Messages, CarryEachRowUnderItsMembersName) {
  const Json sent = SessionSettings{.threads = 3, .disable_mem_pattern = true, .custom_ops = {"a"}};
  EXPECT_EQ(sent.at("threads"), 3);
  EXPECT_EQ(sent.at("execution_mode"), nullptr);
  const auto received = sent.get<SessionSettings>();
  EXPECT_TRUE(received.disable_mem_pattern);
  EXPECT_EQ(Json(received), sent);
  EXPECT_THAT(Json(RuntimeSettings{.cpus = {1, 4}}).get<RuntimeSettings>().cpus, ElementsAre(1, 4));
}

TEST(ConfigEntries, FollowFromTheTable) {
  const KeyValues entries =
      config_entries({.settings = {.intra_op_spinning = false, .session_config = {{"a", "b"}}}});
  EXPECT_EQ(entries, (KeyValues{{"a", "b"},
                                {"session.intra_op.allow_spinning", "0"},
                                {"session.load_model_format", "ONNX"}}));
}

}  // namespace
}  // namespace ort_runner::test
