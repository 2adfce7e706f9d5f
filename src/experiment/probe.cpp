#include "experiment/probe.hpp"

#include "core/text.hpp"
#include "spec/providers.hpp"
#include "worker/worker.hpp"

namespace ort_runner {
namespace {

// A tiny model that needs this long has hung.
constexpr double kProbeTimeoutSeconds = 30;

Worker start_worker(const Case& settings, Console& console) {
  const double asked = settings.schedule.load_timeout_s;
  const bool shows_log = settings.runtime.log_severity.has_value();
  return {asked == Schedule().load_timeout_s ? kProbeTimeoutSeconds : asked,
          {.log =
               [&console, shows_log](std::string_view line) {
                 if (shows_log) console.message("runtime", line);
               },
           .waiting = [&console](std::string_view step,
                                 double seconds) { console.waiting(step, seconds); }}};
}

std::optional<std::string> problem_of(const std::string& provider, const Case& settings,
                                      Console& console) {
  try {
    Worker worker = start_worker(settings, console);
    worker.start(settings.runtime);
    worker.probe({.settings = provider == settings.session.provider
                                  ? settings.session
                                  : SessionSettings{.provider = provider},
                  .allow_emulation = settings.allow_emulation,
                  .logs_placement = true});
    return std::nullopt;
  } catch (const Error& error) {
    return error.brief();
  }
}

}  // namespace

RuntimeInfo probe_runtime(const Case& settings, Console& console) {
  return start_worker(settings, console).start(settings.runtime);
}

std::vector<ProviderStatus> probe_providers(const Case& settings, Console& console) {
  std::vector<ProviderStatus> statuses;
  for (const Provider& provider : kProviders) {
    const std::string name(provider.flag_name);
    statuses.push_back({name, problem_of(name, settings, console)});
  }
  console.clear();
  return statuses;
}

}  // namespace ort_runner
