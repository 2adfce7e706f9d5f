#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "result/record.hpp"

namespace ort_runner {

using Message = std::optional<std::string>;

struct Check {
  WarningCode::Listed code;
  Message (*message_for)(const Record&);
};

inline std::vector<Warning> run_checks(const Record& record, std::initializer_list<Check> checks) {
  std::vector<Warning> warnings;
  for (const auto& [code, message_for] : checks) {
    if (Message message = message_for(record)) warnings.push_back({code, std::move(*message)});
  }
  return warnings;
}

}  // namespace ort_runner
