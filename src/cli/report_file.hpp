#pragma once

#include <filesystem>

#include "spec/options.hpp"

namespace ort_runner {

struct NamedPath {
  std::string path;
  bool is_written = false;
};

// The paths that the flags name for reading or writing, except that of the report.
std::vector<NamedPath> named_paths(const Options& options);

// Absolute, with its links resolved.
std::filesystem::path real_path(const std::filesystem::path& path);

// The file that --report names.
class ReportFile {
 public:
  // Makes its folder. Throws if it cannot be written, or if that would cost the user a file.
  ReportFile(const std::string& path, const Options& options);

  std::filesystem::path folder() const { return target_.parent_path(); }

  // Replaces an earlier one in one step. Throws WriteError.
  void save(std::string_view text) const;

 private:
  std::filesystem::path target_;
};

}  // namespace ort_runner
