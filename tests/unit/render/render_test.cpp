#include "render/render.hpp"

#include "core/json.hpp"
#include "render/charts.hpp"
#include "result/json/result_json.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// Gives every field a value and every list two items, so that every section has something to show.
template <class T>
void fill_fields(T& value, int& number) {
  if constexpr (kIsA<T, std::optional> || kIsA<T, Reading>) {
    fill_fields(value.emplace(), number);
  } else if constexpr (kIsA<T, std::vector>) {
    for (int i = 0; i < 2; ++i) fill_fields(value.emplace_back(), number);
  } else if constexpr (std::is_same_v<T, Case>) {
    value.schedule.rate_hz = 10;
  } else if constexpr (Described<T>) {
    for_each_member(value, [&](const FieldInfo&, auto& member) { fill_fields(member, number); });
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = static_cast<T>(++number);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = "text";
  }
}

template <class T>
T with_every_field() {
  T value;
  int number = 0;
  fill_fields(value, number);
  return value;
}

std::vector<Result> full_results() {
  auto run = with_every_field<Run>();
  run.latency.samples_ms = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 900};
  auto comparison = with_every_field<Comparison>();
  comparison.cases.at(1).outputs.check.skipped.reset();
  return {{kSchemaVersion, Kind::kRun, "today", {"ort_runner"}, run},
          {kSchemaVersion, Kind::kCompare, "today", {"ort_runner"}, comparison}};
}

TEST(Render, ASavedReportLooksLikeTheLiveOne) {
  const TemporaryFolder folder;
  for (const Result& live : full_results()) {
    const Result saved = read_report(folder.write("report.json", json_text(live))).result;
    for (int format = 0; format <= static_cast<int>(Format::kJson); ++format) {
      const RenderOptions options{static_cast<Format>(format)};
      EXPECT_EQ(render(saved, options), render(live, options));
    }
  }
}

void list_places(const Json& value, const Json::json_pointer& place,
                 std::vector<Json::json_pointer>& places) {
  if (!place.empty()) places.push_back(place);
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) list_places(item.value(), place / item.key(), places);
}

bool is_refused(const std::string& path, Format format) {
  try {
    return render(read_report(path).result, {format}).empty();
  } catch (const Error&) {
    return true;
  } catch (const std::bad_optional_access&) {
    return true;
  } catch (const std::out_of_range&) {
    return true;
  }
}

// It matters most under the sanitizers.
TEST(Render, AnEditedReportIsShownOrRefused) {
  const TemporaryFolder folder;
  std::mt19937 random(3);
  for (const Result& result : full_results()) {
    Json report = Json::parse(json_text(result));
    report.erase("documentation");
    std::vector<Json::json_pointer> places;
    list_places(report, Json::json_pointer(), places);
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
      Json& value = report.at(places[random() % places.size()]);
      const std::array<Json, 8> edits{nullptr, -1, 0, 1e300, INT64_MAX, "x", Json::array(), true};
      Json kept = std::exchange(value, edits.at(random() % edits.size()));
      const std::string path = folder.write("report.json", report.dump());
      if (is_refused(path, static_cast<Format>(trial % 4))) ++refused;
      value = std::move(kept);
    }
    EXPECT_THAT(refused, AllOf(testing::Gt(0), testing::Lt(180)));
  }
}

TEST(Render, ACompiledCaseIsSetAgainstTheFirstPlainOneOfItsProvider) {
  Comparison comparison;
  const auto add = [&](const char* label, const char* provider, double session_ms) -> auto& {
    ComparedCase& one = comparison.cases.emplace_back();
    one.label = label;
    one.run.config.asked.session.provider = provider;
    one.run.cold_start.median.session_creation_ms = session_ms;
    return one.run;
  };
  add("compiled", "qnn", 20).model.compiled_for = "qnn";
  add("on the CPU", "cpu", 5);
  add("plain", "qnn", 300);
  add("later", "qnn", 400);
  add("alone", "nnapi", 30).model.compiled_for = "nnapi";
  const std::string text =
      render({.kind = Kind::kCompare, .body = comparison}, {Format::kMarkdown});
  EXPECT_THAT(text, HasSubstr("**compiled:** is compiled, and loads in 20.0 ms against 300.0 ms: "
                              "it saves 280.0 ms at each start"));
  EXPECT_THAT(text, Not(HasSubstr("**alone:** is compiled")));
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
