#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/json.hpp"
#include "platform/child_process.hpp"

namespace ort_runner {

using LogLine = std::function<void(std::string_view)>;

// The parent's end of a worker process. The worker dies with this object.
class Connection {
 public:
  // `log` gets each line that the worker prints.
  Connection(int sample_buffer, LogLine log);

  // Waits for the result, calling `tick` a few times a second; a tick that throws ends the wait.
  // Throws the worker's Error, an Error for its death, or Interrupted.
  Json call(std::string_view command, const Json& argument, const std::function<void()>& tick);

  void kill();

 private:
  void forward_output();
  [[noreturn]] void report_death();

  SocketPair sockets_;
  ChildProcess process_;
  LogLine log_;
  std::optional<std::string> panic_;  // Rust gives its reason on the line after "panicked at"
  std::string unfinished_line_;
  bool output_is_open_ = true;
};

}  // namespace ort_runner
