#pragma once

#include "result/result.hpp"

namespace ort_runner {

struct DeviceReport {
  std::string serial;
  std::string description;
  std::string status;  // of the whole command there: "ok", "exit 1, EMULATED"
  std::optional<Result> result;
};

// One command's results on several devices. A suite has a column for each, and any other a row.
std::string table_of_devices(const std::vector<DeviceReport>& devices);

}  // namespace ort_runner
