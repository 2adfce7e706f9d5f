#include "render/render.hpp"

#include "core/text.hpp"
#include "render/charts.hpp"
#include "report/compare_report.hpp"
#include "report/run_report.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

Json full_run(std::int64_t size) {
  Record record{.runtime = RuntimeInfo{},
                .runtime_setup_ms = 1,
                .load = LoadResult{},
                .warmup_ms = {3, 2},
                .processes = {{.warmup_count = 2, .sample_count = 12, .usage = {.seconds = 20}}},
                .work = Work{1e6},
                .profile = Profile{5, {{"n", "ConvInteger", "cpu", 1, 1}}, {2}, {1}}};
  record.measured.inputs.dims["n"] = size;
  record.measured.schedule.rate_hz = 10;
  record.plan = {.further_sets = {{}}, .cycle = {{{"m", 1}}, {{"m", 2}}}};
  for (int i = 0; i < 12; ++i) record.samples_ms.push_back(1 + (i * 100));
  record.delays_ms = record.shape_change_ms = record.samples_ms;
  record.conditions.clusters = {{{0}, "ondemand", 2, Readings{}}};
  return run_report(record, {"ort_runner"});
}

void list_places(const Json& value, const Json::json_pointer& place,
                 std::vector<Json::json_pointer>& places) {
  if (!place.empty()) places.push_back(place);
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) list_places(item.value(), place / item.key(), places);
}

// It matters most under the sanitizers.
TEST(Render, AnEditedReportIsShownOrRefused) {
  std::vector<ComparedRun> runs{
      {"a", {}, full_run(1), {.verdict = Verdict::kBaseline}},
      {"b", {}, full_run(20), {Ratio{2, Interval{1, 3}}, Verdict::kSlower}}};
  for (ComparedRun& run : runs) run.standing.outputs.skipped = "no outputs";
  std::mt19937 random(3);
  for (Json report : {full_run(1), compare_report(runs, {}, {})}) {
    report.erase("documentation");
    std::vector<Json::json_pointer> places;
    list_places(report, Json::json_pointer(), places);
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
      Json& value = report.at(places[random() % places.size()]);
      const Json huge = value.is_number_float() ? Json(1e300) : Json(INT64_MAX);
      const std::array<Json, 8> edits{nullptr,        -1,  0, huge, "x", Json::array(),
                                      Json::object(), true};
      Json kept = std::exchange(value, edits.at(random() % edits.size()));
      try {
        render(report, {static_cast<Format>(trial % 4)});
      } catch (const Json::exception&) {
        ++refused;
      }
      value = std::move(kept);
    }
    EXPECT_THAT(refused, AllOf(testing::Gt(0), testing::Lt(100)));
  }
}

TEST(Terminal, FitsWideCharactersAndLongWords) {
  std::string wide;
  for (int i = 0; i < 70; ++i) wide += "模";
  Section section{"t", {Table{{{wide, "12345"}, {"a", "1"}}}}};
  section.field(wide, wide + " " + std::string(200, 'x'));
  const std::string text = terminal_text({section});
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(display_width(line), 80) << line;
  EXPECT_EQ(display_width(wide), 140);
  EXPECT_EQ(std::ranges::count(text, 'x'), 200);
}

TEST(Charts, TicksAreRoundNumbers) {
  EXPECT_THAT((Scale{0.3, 10.2}.ticks()), ElementsAre(2, 4, 6, 8, 10));
  EXPECT_THAT((Scale{1.5, 60, true}.ticks()), ElementsAre(2, 5, 10, 20, 50));
  EXPECT_THAT((Scale{1, 1}.ticks()), IsEmpty());
  EXPECT_DOUBLE_EQ((Scale{1, 100, true}.place(10)), 0.5);
}

}  // namespace
}  // namespace ort_runner::test
