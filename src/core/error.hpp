#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace ort_runner {

// What went wrong, as far as the program acts on it.
enum class Cause : std::uint8_t {
  kOther,
  kBadInput,        // the user's flags or files
  kInputsRejected,  // an inference returned an error
  kTimeout,
  kOutOfMemory,
  kFileChanged,  // a model or a data file, during the run
};

// A failure whose message is for the user: it names the cause and the next step.
class Error : public std::runtime_error {
 public:
  Error(Cause cause, const std::string& message, const std::string& brief = "")
      : std::runtime_error(message),
        cause_(cause),
        brief_(brief.empty() ? message.substr(0, message.find('\n')) : brief) {}

  Cause cause() const { return cause_; }

  // Without the next step. Unless it was given, that is the message's first line.
  std::string brief() const { return brief_.what(); }

 private:
  Cause cause_;
  std::runtime_error brief_;  // a string whose copying cannot throw
};

template <class... Args>
Error error_of_cause(Cause cause, fmt::format_string<Args...> format, Args&&... args) {
  return {cause, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return error_of_cause(Cause::kBadInput, format, std::forward<Args>(args)...);
}

template <class... Args>
Error run_failed(fmt::format_string<Args...> format, Args&&... args) {
  return error_of_cause(Cause::kOther, format, std::forward<Args>(args)...);
}

// `how` is a clause.
inline Error emulation_error(std::string_view how) {
  return run_failed(
      "refusing to time under emulation: {}, so the figures would be the emulator's. Use real "
      "hardware, or --allow-emulation for a functional test.",
      how);
}

}  // namespace ort_runner
