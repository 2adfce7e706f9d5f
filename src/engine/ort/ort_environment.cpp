#include "engine/ort/ort_environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/text.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

OrtLoggingLevel severity_named(const std::optional<std::string>& name) {
  if (!name) return ORT_LOGGING_LEVEL_WARNING;
  return static_cast<OrtLoggingLevel>(std::ranges::find(kLogSeverities, *name) -
                                      kLogSeverities.begin());
}

}  // namespace

OrtEnvironment::OrtEnvironment(const OrtLibrary& ort,
                               const std::optional<std::string>& log_severity)
    : severity_(severity_named(log_severity)),
      env_(ort.create(
          ort->ReleaseEnv, ort->CreateEnvWithCustomLogger,
          [](void* self, OrtLoggingLevel severity, const char*, const char*, const char*,
             const char* message) { static_cast<OrtEnvironment*>(self)->log(severity, message); },
          this, severity_, "ort_runner")) {
  ort.check(ort->DisableTelemetryEvents(get()));
}

std::vector<Placement> OrtEnvironment::watch_placement(
    const std::function<void()>& create_session) {
  {
    const std::scoped_lock lock(mutex_);
    placement_log_.emplace();
  }
  create_session();
  const std::scoped_lock lock(mutex_);
  return std::exchange(placement_log_, std::nullopt).value_or(PlacementLog()).placement();
}

void OrtEnvironment::log(OrtLoggingLevel severity, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (placement_log_) placement_log_->read(message);
  if (severity >= severity_) {
    write_all(STDERR_FILENO, fmt::format("[{}] {}\n", kLogSeverities.at(severity), trim(message)));
  }
}

}  // namespace ort_runner
