#include "analysis/history/history_builder.hpp"
#include "cli/commands.hpp"
#include "cli/publish.hpp"
#include "render/history/history_text.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostSkipWarnings = 50;

// Looks at any depth, and skips traces and hidden files. A link to a folder is not followed, so
// there is no cycle.
void add_files_below(const std::filesystem::path& folder, Words& files,
                     std::vector<SkippedFile>& skipped) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || name == "ort_profiler") continue;
    if (std::error_code unknown; entry->is_directory(unknown) && !entry->is_symlink(unknown)) {
      add_files_below(entry->path(), files, skipped);
    } else {
      files.push_back(entry->path().string());
    }
  }
  if (error) {
    skipped.push_back({folder.string(), fmt::format("cannot list the folder '{}': {}",
                                                    folder.string(), error.message())});
  }
}

Words files_in(const Words& sources, std::vector<SkippedFile>& skipped) {
  Words files;
  for (const std::string& source : sources) {
    std::error_code error;
    const auto status = std::filesystem::status(source, error);
    if (error) throw bad_input("cannot open '{}': {}. Check the path.", source, error.message());
    if (std::filesystem::is_directory(status)) {
      add_files_below(source, files, skipped);
    } else {
      files.push_back(source);
    }
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

// Throws if it is no report, or one of no use.
void add_report(const std::string& path, const KeyValues& wanted_tags, HistoryBuilder& builder) {
  Result result = read_report(path, ReportExtent::kSummary).result;
  if (result.kind == Kind::kCompare && result.outcome().is_warned_of("not_interleaved"))
    throw bad_input("'{}' compares saved reports, and has no measurement of its own.", path);
  if (!std::ranges::includes(result.tags, wanted_tags)) return;
  try {
    builder.add(path, std::move(result));
  } catch (const std::exception&) {
    throw bad_input(
        "the figures of the report '{}' disagree, as if it was changed after it was saved", path);
  }
}

void warn_of_skipped(const std::vector<SkippedFile>& skipped, Console& console) {
  for (std::size_t i = 0; i < std::min(skipped.size(), kMostSkipWarnings); ++i)
    console.message("warning", "skipped: " + skipped[i].reason);
  if (skipped.size() <= kMostSkipWarnings) return;
  console.message("warning",
                  fmt::format("skipped {}; --output-format json names all",
                              count_text(skipped.size() - kMostSkipWarnings, "more file")));
}

}  // namespace

int run_history(const Options& options, Console& console) {
  if (options.history_sources.empty())
    throw bad_input("history takes folders or reports, as in `ort_runner history reports/`");
  if (is_for_ci(options.format)) {
    throw bad_input(
        "history's --output-format is human, markdown, csv, html or json. The formats for CI "
        "describe one point in time, so use `ort_runner show` for those.");
  }
  std::vector<SkippedFile> skipped;
  const Words files = files_in(options.history_sources, skipped);
  std::optional<ReportFile> saved;
  if (options.history_path) saved.emplace(*options.history_path, options);
  HistoryBuilder builder;
  std::size_t read = 0;
  for (const std::string& path : files) {
    try {
      add_report(path, options.wanted_tags, builder);
      ++read;
    } catch (const Error& error) {
      skipped.push_back({path, error.what()});
    }
  }
  warn_of_skipped(skipped, console);
  History history = std::move(builder).finish(options.min_change);
  history.skipped = std::move(skipped);
  if (read == 0) {
    throw bad_input("there is no report in {}. A run saves its own in reports/.",
                    list_text(options.history_sources));
  }
  if (history.lines.empty()) {
    throw bad_input("--tag leaves nothing of the {}. Check its spelling.",
                    count_text(read, "report"));
  }
  if (saved) saved->save(json_text(history));
  print(render(history, {options.format, wants_colour()}));
  return 0;
}

}  // namespace ort_runner
