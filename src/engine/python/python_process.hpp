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
  PythonProcess(const RuntimeSettings& settings, const Descriptor& sample_buffer);

  const Json& greeting() const { return greeting_; }
  RuntimeLog& log() { return log_; }

  // `data` follows the request as raw bytes. Throws an exception in Python as an Error.
  Json call(std::string_view command, const Json& arguments = Json::object(),
            const std::vector<std::span<const char>>& data = {});

  // Reads raw bytes that follow a reply.
  void receive(std::span<char> bytes);

 private:
  std::optional<Json> await_reply();
  void read_line(std::string_view line);
  [[noreturn]] void die_alike() { exit_at_once(child_.finish()); }

  ChildProcess child_;
  RuntimeLog log_;
  Json greeting_;
  std::string last_line_;
  bool hides_message_ = false;
};

}  // namespace ort_runner
