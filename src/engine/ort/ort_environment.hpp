#pragma once

#include <functional>
#include <mutex>

#include "engine/ort/ort_library.hpp"
#include "engine/providers/placement_log.hpp"
#include "spec/case.hpp"

namespace ort_runner {

// The runtime's one environment, and its log. The log goes to stderr on every platform; left
// alone, Android would send it to logcat.
class OrtEnvironment {
 public:
  OrtEnvironment(const OrtLibrary& ort, const std::optional<std::string>& log_severity);

  OrtEnv* get() const { return env_.get(); }
  OrtLoggingLevel severity() const { return severity_; }

  // The placement that was logged while `create_session` ran.
  std::vector<Placement> watch_placement(const std::function<void()>& create_session);

 private:
  void log(OrtLoggingLevel severity, std::string_view message);

  OrtLoggingLevel severity_;
  std::mutex mutex_;
  std::optional<PlacementLog> placement_log_;
  OrtHandle<OrtEnv> env_;
};

}  // namespace ort_runner
