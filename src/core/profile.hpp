#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ort_runner {

// A node of the optimised graph, per inference.
struct NodeTime {
  std::string name;
  std::string op;
  std::string provider;
  double ms = 0;  // without the nodes of its subgraphs
  double calls = 0;
  std::vector<std::string> inputs;  // "float[1, 3]", in its first call
  std::vector<std::string> outputs;
  bool is_inserted = false;  // a cast, transpose or copy that the model's file does not have
};

struct Profile {
  std::string path;  // of the trace
  std::size_t inferences = 0;
  std::vector<NodeTime> nodes;  // the costliest first
  // Inferences of one session, with the profiler on and then off.
  std::vector<double> profiled_ms;
  std::vector<double> unprofiled_ms;
};

// The arithmetic in a model's convolutions and matrix products, for one inference.
struct Work {
  double macs = 0;
  std::vector<std::string> uncounted;  // the nodes that are missing from `macs`
  double packed_parameters = 0;        // those beyond one for each stored element
};

}  // namespace ort_runner
