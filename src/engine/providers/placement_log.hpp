#pragma once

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

// The runtime's own record (1.24 on) costs an inference nothing, but it is taken before the last
// fusions, and misses the nodes of a provider such as WebGPU.
bool records_placement(const LoadRequest& request);

// A partition or a single node in that record: its provider's name, and its operators.
using AssignedPart = std::pair<std::string, std::vector<std::string>>;

std::vector<Placement> placement_of(const std::vector<AssignedPart>& parts);

}  // namespace ort_runner
