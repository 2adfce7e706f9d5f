#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "engine/engine.hpp"

namespace ort_runner {

// Gathers which provider got which nodes from a session's verbose log, which is the one source
// that every version has for every provider.
class PlacementLog {
 public:
  void read(std::string_view message);

  const std::vector<Placement>& placement() const { return placement_; }

 private:
  std::vector<Placement> placement_;
  std::int64_t nodes_to_come_ = 0;
};

// ONNX Runtime's log, from any thread. It goes to stderr on every platform; left alone, Android
// would send it to logcat.
class RuntimeLog {
 public:
  explicit RuntimeLog(const std::optional<std::string>& least_shown);

  // The runtime's number for the least severe message to show.
  int level() const { return level_; }

  // Returns whether it was shown.
  bool add(int level, std::string_view message);

  // What was logged since the last call of this.
  std::vector<Placement> take_placement();

 private:
  int level_;
  std::mutex mutex_;
  PlacementLog placement_;
};

// The runtime's own record (1.24 on) costs an inference nothing, but it is taken before the last
// fusions, and misses the nodes of a provider such as WebGPU.
bool records_placement(const LoadRequest& request);

// A partition or a single node in that record: its provider's name, and its operators.
using AssignedPart = std::pair<std::string, std::vector<std::string>>;

std::vector<Placement> placement_of(const std::vector<AssignedPart>& parts);

}  // namespace ort_runner
