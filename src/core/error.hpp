#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace ort_runner {

// The values are the program's exit codes.
enum class ErrorKind : std::uint8_t { kRunFailed = 1, kBadInput = 2 };

// A failure whose message is for the user: it names the cause and the next step.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kBadInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error run_failed(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kRunFailed, fmt::format(format, std::forward<Args>(args)...)};
}

// `how` is a clause.
inline Error emulation_error(std::string_view how) {
  return run_failed(
      "refusing to time under emulation: {}, so the figures would be the emulator's. Use real "
      "hardware, or --allow-emulation for a functional test.",
      how);
}

struct Warning {
  std::string code;
  std::string message;
};

}  // namespace ort_runner
