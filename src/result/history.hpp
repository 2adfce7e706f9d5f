#pragma once

#include "result/figures.hpp"

// Benchmarks over time.
namespace ort_runner {

enum class Area : std::uint8_t { kModel, kInputs, kRuntime, kSetting, kMachine };
inline constexpr std::array<std::string_view, 5> kAreaNames{"model", "inputs", "runtime", "setting",
                                                            "machine"};
constexpr const auto& names_of(Area) { return kAreaNames; }

// clang-format off
struct OtherChange {
  FIELD(Area, area, "'model', 'inputs', 'runtime', 'setting' or 'machine'.");
  FIELD(std::string, name, "What changed; for a setting, its flag.");
  FIELD(std::string, before, "What it was.");
  FIELD(std::string, after, "What it became.");
  FIELD(std::int64_t, offset, "Beside a lasting change, how many runs later this came, from -2 to 2; else 0.");
};

struct HistoryReport {
  FIELD(std::string, path, "Its file.");
  FIELD(std::string, created_at, "When it was started, in UTC.");
  FIELD(KeyValues, tags, "From --tag.");
};

struct HistoryRun {
  FIELD(std::size_t, report, "Its place in 'reports', counted from 0.");
  FIELD_AS(Figures, figures, "", "");
  FIELD(std::vector<OtherChange>, changed, "How it differs from the last run that finished.");
  bool was_busy = false;
  bool is_time_left_out = false;  // for that, since its line has runs on a quiet machine
};

struct LastingChange {
  FIELD(Metric, metric, "The figure that changed.");
  FIELD(std::size_t, run, "The first run at the new level: its place in 'runs', counted from 0.");
  FIELD(std::size_t, previous_run, "The last one at the old level.");
  FIELD(double, before, "The old level, without outliers. For a time, that of each run's fastest process.");
  FIELD(double, after, "The new level.");
  FIELD(bool, is_gradual, "Whether it is a drift from 'previous_run' to 'run', which no one run is to blame for.");
  FIELD(bool, is_of_fastest, "Whether those runs had several processes, so that the levels are not the runs' own figures.");
  FIELD(std::vector<OtherChange>, also_changed, "What else changed within one run of it, or else two, and the machine's conditions that are not the same on both sides.");

  bool is_worse() const { return (after > before) != (traits_of(metric).unit == Unit::kShare); }
};

struct HistoryLine {
  FIELD(std::string, benchmark, "Its name in a suite, or else its model's; then that of any case or shape.");
  FIELD(std::string, device, "The tag 'device', or else the device's and the processor's names.");
  FIELD(bool, is_judged, "Whether it has enough finished runs to show a lasting change.");
  FIELD(std::vector<LastingChange>, changes, "The lasting ones, oldest first.");
  FIELD(std::vector<HistoryRun>, runs, "Oldest first.");
};

struct SkippedFile {
  FIELD(std::string, path, "The file.");
  FIELD(std::string, reason, "Why it is not part of the history.");
};

struct History {
  FIELD(double, min_change, "The smallest share by which a time or memory had to change to be marked.");
  FIELD(std::vector<SkippedFile>, skipped, "The files that were left out.");
  FIELD(std::vector<HistoryReport>, reports, "Oldest first.");
  FIELD(std::vector<HistoryLine>, lines, "One for each benchmark on each device.");
};
// clang-format on

}  // namespace ort_runner
