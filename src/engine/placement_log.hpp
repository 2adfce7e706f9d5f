#pragma once

#include <string_view>
#include <vector>

#include "core/record.hpp"

namespace ort_runner {

// Gathers which provider got which nodes from a session's verbose log. The log is the one source
// that every version has, and the API for it (1.24 on) misses WebGPU's nodes.
class PlacementLog {
 public:
  void read(std::string_view message);

  const std::vector<Placement>& placement() const { return placement_; }

 private:
  std::vector<Placement> placement_;
  std::int64_t nodes_to_come_ = 0;
};

}  // namespace ort_runner
