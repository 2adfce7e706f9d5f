#include "cli/report_file.hpp"

#include "platform/file.hpp"
#include "result/json/result_json.hpp"
#include "result/output_folder.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// We know an exporter's JSON by its name, or because it lies in a folder that the command reads.
bool describes_a_model(const fs::path& file, const std::vector<fs::path>& others) {
  std::error_code absent;
  for (const char* extension : {"", ".onnx", ".ort"}) {
    if (fs::is_regular_file(fs::path(file).replace_extension(extension), absent)) return true;
  }
  return file.filename().string().ends_with("config.json") ||
         std::ranges::any_of(others, [&](const fs::path& other) {
           return file.string().starts_with((other / "").string());
         });
}

// Cases, suites and models name files that `options` does not list. To be safe from those, only a
// JSON file is ever replaced.
std::optional<std::string> what_would_be_lost(const fs::path& named, const fs::path& target,
                                              const Options& options) {
  std::error_code absent;
  std::vector<fs::path> others;
  for (const NamedPath& other : named_paths(options)) others.push_back(real_path(other.path));
  for (const fs::path& other : others) {
    if (other == target || fs::equivalent(other, target, absent))
      return "a file that this command reads or writes";
  }
  if (!fs::is_regular_file(target, absent) || fs::is_empty(target, absent)) return std::nullopt;
  if (const auto kind = kind_of_report(target.string())) {
    if (options.command == kHistory && kind != "history") return "the report of a measurement";
    return std::nullopt;
  }
  if (lower_case(target.extension().string()) != ".json") return "a file that is no report";
  if (describes_a_model(named, others)) return "a file that belongs to a model or its data";
  return std::nullopt;
}

}  // namespace

fs::path real_path(const fs::path& path) {
  std::error_code unknown;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unknown);
  return unknown ? fs::absolute(path) : real;
}

std::vector<NamedPath> named_paths(const Options& options) {
  std::vector<NamedPath> paths;
  for_each_setting(options, [&]<class T>(const Setting& row, const T& member) {
    const bool is_written = row.file == FileRole::kWritten;
    const bool is_own = row.flag == "--report" && is_written;
    if (is_own || row.file == FileRole::kNone || row.file == FileRole::kOutputDir) return;
    if constexpr (std::is_same_v<T, Words>) {
      for (const std::string& path : member) paths.push_back({path, is_written});
    } else if constexpr (std::is_same_v<T, KeyValues>) {
      for (const auto& [name, path] : member) paths.push_back({path, is_written});
    } else if constexpr (std::is_same_v<T, std::optional<std::string>>) {
      if (member) paths.push_back({*member, is_written});
    }
  });
  return paths;
}

ReportFile::ReportFile(const std::string& path, const Options& options) : target_(real_path(path)) {
  const fs::path named = real_path(fs::absolute(path).parent_path()) / fs::path(path).filename();
  if (const auto lost = what_would_be_lost(named, target_, options))
    throw bad_input("--report '{}' would overwrite {}. Name another file.", path, *lost);
  std::error_code error;
  std::optional<std::string> problem;
  if (!named.has_filename() || fs::is_directory(path, error)) {
    problem = "it is a folder";
  } else if (fs::is_other(path, error)) {
    problem = "it is a pipe or a device";
  } else if (error && error != std::errc::no_such_file_or_directory) {
    problem = error.message();
  } else {
    fs::create_directories(folder(), error);
    problem = error ? error.message() : why_unwritable(folder());
  }
  if (problem) {
    throw bad_input("cannot write --report '{}': {}. Name a file in a writable folder.", path,
                    *problem);
  }
}

void ReportFile::save(std::string_view text) const {
  StagedFile file(target_, StagedFile::Holds::kNothingToSweep);
  file.append(text);
  file.move_to(target_);
}

}  // namespace ort_runner
