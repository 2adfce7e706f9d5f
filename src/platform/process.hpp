#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ort_runner {

struct ExitStatus {
  static constexpr int kKilled = 9;

  int code = 0;
  int signal =
      0;  // not 0 when a signal ended the process; on Windows, only for a kill by its parent

  // As the system does when it is out of memory.
  bool was_killed() const { return signal == kKilled; }

  // "signal 11 (Segmentation fault)", "exception 0xC0000005 (access violation)"
  std::optional<std::string> crash() const;
};

// Undoes what a parent can leave behind. It comes before anything is opened.
void prepare_process();

std::int64_t process_id();

enum class IfSet : std::uint8_t { kReplace, kKeep };
void set_environment(const char* name, const char* value, IfSet if_set);

// Makes this process the one that the system picks when memory runs out.
void volunteer_for_oom_killer();

// Runs no destructor and no exit handler.
[[noreturn]] void exit_at_once(ExitStatus status);

enum class Stream : std::uint8_t { kOut = 1, kErr = 2 };

// On false, system_reason() says why. A reader that has gone, such as `head` or a closed terminal,
// is no failure.
bool write_to(Stream stream, std::string_view text);
bool is_terminal(Stream stream);

// Whether both go to the same terminal, pipe or file.
bool streams_are_joined();

}  // namespace ort_runner
