#pragma once

#include <set>

#include "analysis/comparing/run_facts.hpp"
#include "analysis/history/gauges.hpp"
#include "result/result.hpp"

namespace ort_runner {

// Takes reports one at a time, in any order, and keeps only a few figures of each.
class HistoryBuilder {
 public:
  // Throws, and adds nothing, if an edited report contradicts itself.
  void add(std::string path, Result result);

  History finish(double min_change) &&;

  struct Entry {
    HistoryRun run;
    const RunFacts* facts = nullptr;
    Gauges gauges;
    std::string model;              // its path, and later the folders that set it apart
    std::optional<double> load_ms;  // which no two runs share
    bool has_own_name = false;      // from a suite
  };

 private:
  std::vector<HistoryReport> reports_;
  std::set<RunFacts> facts_;  // most runs share theirs
  std::map<std::pair<std::string, std::string>, std::vector<Entry>> lines_;
};

// The tag `device` names one; else it goes by its hardware.
std::string device_name(const Run& run, const KeyValues& tags);

}  // namespace ort_runner
