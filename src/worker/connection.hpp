#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/json.hpp"
#include "platform/child_process.hpp"
#include "platform/machine/oom_kills.hpp"

namespace ort_runner {

// The parent's end of a worker process. The worker dies with this object.
class Connection {
 public:
  // `log_line` gets each line that the worker prints.
  Connection(const Descriptor& sample_buffer, LogLine log_line);

  // Waits for the result, calling `tick` a few times a second; a tick that throws ends the wait.
  // Throws the worker's Error, an Error for its death, FileChanged or Interrupted.
  Json call(std::string_view command, const Json& argument, const std::function<void()>& tick);

  void kill() { worker_.end(); }

 private:
  void log(std::string_view line);
  [[noreturn]] void report_death();

  LogLine log_;
  std::optional<std::string> panic_;  // Rust gives its reason on the line after "panicked at"
  std::optional<std::uint64_t> kills_before_ = kills_for_lack_of_memory();
  ChildProcess worker_;
};

}  // namespace ort_runner
