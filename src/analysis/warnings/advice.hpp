#pragma once

#include <string>
#include <vector>

#include "result/record.hpp"

namespace ort_runner {

struct Advice {
  std::string code;
  std::string message;
  std::vector<std::string> command;  // that would test it
};

// Only what the record has evidence for.
std::vector<Advice> advice_about(const Record& record);

}  // namespace ort_runner
