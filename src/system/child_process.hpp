#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "system/file.hpp"

namespace ort_runner {

struct ExitStatus {
  int code = 0;
  int signal = 0;  // not 0 when a signal ended the process
};

// A program in a process group of its own, which outlives neither this object nor this process.
class ChildProcess {
 public:
  // The child finds `passed` as its descriptors 3, 4, ...
  static constexpr int kFirstPassed = 3;

  ChildProcess(const std::vector<std::string>& command, const std::vector<int>& passed);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  // Its stdout and stderr, merged. Reading never blocks.
  int output() const { return output_.get(); }

  bool has_exited() const;

  // Kills whatever still runs in the group. A child that was already dying keeps its own status.
  ExitStatus end();

 private:
  pid_t pid_ = -1;
  Descriptor output_;
  std::optional<ExitStatus> status_;
};

}  // namespace ort_runner
