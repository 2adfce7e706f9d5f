#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "engine/providers/placement_log.hpp"
#include "platform/child_process.hpp"

namespace ort_runner {

// The user's interpreter, running python_host.py, which describes the messages.
//
// If it dies after its greeting, this process dies in the same way, so that its parent sees a
// crash as it does with any other engine.
class PythonProcess {
 public:
  PythonProcess(const RuntimeSettings& settings, int sample_buffer);

  const Json& greeting() const { return greeting_; }

  // The runtime's number for the least severe message to show.
  int log_level() const { return log_level_; }

  // `data` follows the request as raw bytes. Throws an exception in Python as an Error.
  Json call(std::string_view command, const Json& arguments = Json::object(),
            const std::vector<std::span<const char>>& data = {});

  // Reads raw bytes that follow a reply.
  void receive(std::span<char> bytes);

  // What was logged since the last call of this.
  std::vector<Placement> take_placement();

 private:
  std::optional<Json> await_reply();
  void read_output();
  void log(std::string_view line);
  [[noreturn]] void die_alike();

  SocketPair sockets_;
  ChildProcess process_;
  int log_level_;
  Json greeting_;
  PlacementLog placement_log_;
  std::string unfinished_line_;
  std::string last_line_;
  bool output_is_open_ = true;
  bool hides_message_ = false;
};

}  // namespace ort_runner
