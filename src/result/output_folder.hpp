#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ort_runner {

std::string utc_text(std::chrono::system_clock::time_point time, const char* strftime_format);

// The file's stem. One that is just "model" goes by the nearest folder whose name says more.
std::string name_of_model(const std::filesystem::path& path);

// "<model>-<UTC time>"
std::string report_stem(const std::string& model_path, std::chrono::system_clock::time_point time);

// Why no file can be made in the folder. A full disk is not a reason: results can still be printed.
std::optional<std::string> why_unwritable(const std::filesystem::path& folder);

// The folder that holds reports/ and ort_profiler/.
class OutputFolder {
 public:
  // Throws unless it is writable. Without a request: the working directory, or else the program's.
  OutputFolder(const std::optional<std::string>& requested, bool with_traces);

  std::filesystem::path traces() const;
  std::filesystem::path reports() const;

  // Returns the path. Never replaces a report, and never leaves half of one.
  std::filesystem::path save_report(const std::string& stem, std::string_view text) const;

 private:
  std::filesystem::path root_;
};

}  // namespace ort_runner
