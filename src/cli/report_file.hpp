#pragma once

#include <filesystem>

#include "spec/options.hpp"

namespace ort_runner {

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
