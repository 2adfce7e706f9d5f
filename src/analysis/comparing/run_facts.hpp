#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "result/accuracy.hpp"
#include "result/history.hpp"

// All that a report records beside its figures, and that could explain a change in them.
namespace ort_runner {

// Two runs are from the same machine if this is equal. A system's update makes no other machine.
struct Hardware {
  std::string name;
  std::int64_t usable_cpus = 0;
  std::optional<double> cpu_quota;

  bool operator==(const Hardware&) const = default;
};

Hardware hardware_of(const Run& run);

// A comparison's `differences` have a report's keys and JSON. A history has flags and short text.
enum class Wording : std::uint8_t { kComparison, kHistory };

// The model, its weights, the inputs, the runtime, the settings and the machine. A setting that is
// absent is at its default. Any other fact that is absent is not known.
using RunFacts = std::map<std::pair<Area, std::string>, std::string>;

// `accuracy` is the report that the run is a case of, if any.
RunFacts facts_of(const Run& run, Wording wording, const Accuracy* accuracy = nullptr);

// How two runs differ, leaving out what is not known of both.
std::vector<OtherChange> changes_between(const RunFacts& before, const RunFacts& after);

}  // namespace ort_runner
