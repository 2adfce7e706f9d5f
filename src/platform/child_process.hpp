#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/file.hpp"

namespace ort_runner {

struct ExitStatus {
  int code = 0;
  int signal = 0;  // not 0 when a signal ended the process
};

// A program that outlives neither this object nor this process.
class ChildProcess {
 public:
  // The child finds `passed` as its descriptors 3, 4, ...
  static constexpr int kFirstPassed = 3;

  // The exit code of a child whose program could not be started.
  static constexpr int kNotStarted = 127;

  // A child in this process's group ends with the group, whatever it has started itself.
  enum class Group : std::uint8_t { kOwn, kParents };

  // A program's name without a slash is looked for on PATH.
  ChildProcess(const std::vector<std::string>& command, const std::vector<int>& passed,
               Group group = Group::kOwn);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  // Its stdout and stderr, merged. Reading never blocks.
  int output() const { return output_.get(); }

  bool has_exited() const;

  // Kills the child and its own group, and waits for them. A child that was already dying keeps
  // its own status.
  ExitStatus end();

 private:
  Group group_;
  pid_t pid_ = -1;
  Descriptor output_;
  std::optional<ExitStatus> status_;
};

// A connection to a child that is yet to be started.
struct SocketPair {
  SocketPair();

  Descriptor ours;
  Descriptor theirs;
};

// What a program prints within the time. Empty if it cannot be started.
std::string output_of(const std::vector<std::string>& command, double timeout_s);

}  // namespace ort_runner
