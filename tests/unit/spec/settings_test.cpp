#include "analysis/comparing/comparison.hpp"
#include "spec/settings_json.hpp"
#include "unit/support/support.hpp"

namespace ort_runner {
extern const char* const kPythonHost;
}

namespace ort_runner::test {
namespace {

TEST(SettingsTable, EverySessionSettingReachesTheSnippetsAndThePythonEngine) {
  for (const Setting& row : settings_of(kRun)) {
    if (row.group != Group::kSession) continue;
    Options options;
    const bool has_choices = contains(row.value, "|") || row.value == "K=V";
    apply_setting(row, has_choices ? split(row.value, '|').front() : "2", options);
    EXPECT_NE(session_code({options.measured}).java, session_code({}).java) << row.flag;
    EXPECT_TRUE(!row.config_entry.empty() ||
                contains(kPythonHost, fmt::format("\"{}\"", row.member)))
        << row.flag;
  }
}

TEST(SettingsTable, EveryFlagHasHelpAndEverySettingOfACaseHasAMeaning) {
  for (const Setting& row : settings_of(kEveryCommand))
    EXPECT_NE(text_of(row).help, "") << row.flag;
  const Case example;
  for_each_setting(example, [](const Setting& row, const auto&) {
    EXPECT_NE(text_of(row).meaning, "") << row.key;
  });
}

TEST(SettingsTable, AnUnknownChoiceInAReportIsNotTakenForTheDefault) {
  EXPECT_EQ(Json({{"fill", "ones"}}).get<Case>().inputs.fill, Fill::kOnes);
  EXPECT_THROW(Json({{"fill", "twos"}}).get<Case>(), std::out_of_range);
}

}  // namespace
}  // namespace ort_runner::test
