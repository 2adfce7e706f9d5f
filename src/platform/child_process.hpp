#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/channel.hpp"
#include "platform/process.hpp"

namespace ort_runner {

using LogLine = std::function<void(std::string_view)>;

// A program with a channel to this process. It outlives neither this object nor this process.
class ChildProcess {
 public:
  // The child's descriptor for the channel. That of the shared memory is the next. Windows has no
  // fixed numbers, so there this variable lists the two handles.
  static constexpr int kChannel = 3;
  static constexpr const char* kHandlesVariable = "ORT_RUNNER_HANDLES";

  // The exit code of a child whose program could not be started.
  static constexpr int kNotStarted = 127;

  // A child in this process's group ends with the group, whatever it has started itself.
  enum class Group : std::uint8_t { kOwn, kParents };

  // For the child, to take once.
  static Channel channel_to_parent();
  static Descriptor memory_of_parent();

  // A program's name without a slash is looked for on PATH. `log` gets each line that it prints.
  ChildProcess(const std::vector<std::string>& command, LogLine log,
               const Descriptor& memory = Descriptor(), Group group = Group::kOwn);
  ~ChildProcess() { end(); }

  const Channel& channel() const { return channel_; }

  // Whether the channel has something to read, or has closed. It returns early when the child
  // prints. Throws Interrupted.
  bool wait(double timeout_s);

  bool has_exited() const;

  // Kills the child and its own group, and waits for them. A child that was already dying keeps
  // its own status.
  ExitStatus end();

  // The same, and logs its last words.
  ExitStatus finish();

 private:
  void forward_output();

  LogLine log_;
  Group group_;
  int pid_ = -1;
  Descriptor process_;  // these two on Windows only
  Descriptor job_;
  Channel channel_;
  Descriptor output_;  // its stdout and stderr, until it closes them
  std::string unfinished_line_;
  std::optional<ExitStatus> status_;
};

// What a program prints within the time. Empty if it cannot be started.
std::string output_of(const std::vector<std::string>& command, double timeout_s);

}  // namespace ort_runner
