#include "experiment/tune_space.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

constexpr const char* kDenormalsKey = "session.set_denormal_as_zero";

void add_thread_changes(const Case& defaults, const Machine& machine,
                        std::vector<SettingChange>& changes) {
  const CpuSet& confined = defaults.runtime.cpus;
  const std::int64_t cpus = confined.empty() ? machine.usable_cpus : std::ssize(confined);
  // All CPUs is a change too: an explicit count stops the runtime from pinning its threads.
  std::set<std::int64_t> counts{std::max<std::int64_t>(cpus / 2, 1), cpus};
  for (std::int64_t count = 1; count < cpus; count *= 2) counts.insert(count);
  for (const std::int64_t count : counts) {
    changes.push_back({"threads", {"--threads", std::to_string(count)}});
  }

  // The fastest cluster, then with each slower one added; with the slowest it would be all CPUs.
  CpuSet fast;
  for (std::size_t i = machine.clusters.size(); i-- > 1;) {
    fast.insert(fast.begin(), machine.clusters[i].begin(), machine.clusters[i].end());
    std::ranges::sort(fast);
    changes.push_back({"threads", {"--cpus", cpu_set_text(fast)}});
  }
}

}  // namespace

std::vector<SettingChange> changes_to_try(const Case& defaults, const std::set<std::string>& given,
                                          const Machine& machine, Objective objective) {
  std::vector<SettingChange> changes;
  changes.reserve(machine.providers.size());
  for (const std::string& provider : machine.providers) {
    changes.push_back({"provider", {"--provider", provider}});
  }
  add_thread_changes(defaults, machine, changes);
  const std::vector<SettingChange> memory{{"arena", {"--disable-cpu-arena"}},
                                          {"pattern", {"--disable-mem-pattern"}}};
  changes.insert(objective == Objective::kMemory ? changes.begin() : changes.end(), memory.begin(),
                 memory.end());
  if (defaults.session.threads != 1) {
    changes.push_back({"spinning", {"--intra-op-spinning", "off"}});
  }
  if (!defaults.session.session_config.contains(kDenormalsKey)) {
    changes.push_back({"denormals", {"--session-config", std::string(kDenormalsKey) + "=1"}});
  }
  changes.push_back({"level", {"--graph-optimization-level", "extended"}});
  changes.push_back({"level", {"--graph-optimization-level", "basic"}});
  if (machine.usable_cpus > 1) changes.push_back({"mode", {"--execution-mode", "parallel"}});
  std::erase_if(changes, [&](const SettingChange& change) {
    return change.topic != "denormals" && given.contains(change.flags.front());
  });
  return changes;
}

}  // namespace ort_runner
