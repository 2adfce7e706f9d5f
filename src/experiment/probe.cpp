#include "experiment/probe.hpp"

namespace ort_runner {
namespace {

// A tiny model that needs this long has hung.
constexpr double kProbeTimeoutSeconds = 30;

std::unique_ptr<Worker> probing_worker(const Case& settings, const Lab& lab) {
  const double asked = settings.schedule.load_timeout_s;
  WorkerEvents events = lab.events();
  if (settings.runtime.log_severity)
    events.log = [&](std::string_view line) { lab.console.message("runtime", line); };
  return lab.start_worker(asked == Schedule().load_timeout_s ? kProbeTimeoutSeconds : asked,
                          events);
}

}  // namespace

RuntimeInfo probe_runtime(const Case& settings, const Lab& lab) {
  return probing_worker(settings, lab)->start(settings.runtime);
}

std::vector<ProviderResult> probe_providers(const Case& settings, const Lab& lab) {
  std::vector<ProviderResult> results;
  for (const Provider& provider : kProviders) {
    const std::string name(provider.flag_name);
    try {
      const auto worker = probing_worker(settings, lab);
      worker->start(settings.runtime);
      worker->probe({.settings = name == settings.session.provider
                                     ? settings.session
                                     : SessionSettings{.provider = name},
                     .allow_emulation = settings.allow_emulation,
                     .logs_placement = true});
      results.push_back({name, true});
    } catch (const Error& error) {
      results.push_back({name, false, error.brief()});
    }
  }
  lab.console.clear();
  return results;
}

}  // namespace ort_runner
