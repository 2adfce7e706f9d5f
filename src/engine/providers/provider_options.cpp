#include "engine/providers/provider_options.hpp"

namespace ort_runner {

KeyValues provider_options_with_defaults(const SessionSettings& settings,
                                         std::int64_t usable_cpus) {
  KeyValues options = settings.provider_options;
  if (settings.provider == "xnnpack") {
    // Without a count, XNNPACK runs on one thread.
    const std::int64_t threads = settings.threads.value_or(0);
    options.emplace("intra_op_num_threads", std::to_string(threads > 0 ? threads : usable_cpus));
  }
  if (settings.provider == "nnapi" && !options.contains("cpu_only")) {
    // Otherwise Android may use its slow reference driver, and still call it NNAPI.
    options.emplace("cpu_disabled", "1");
  }
  if (settings.provider == "qnn" && !options.contains("backend_type")) {
    options.emplace("backend_path", "libQnnHtp.so");
  }
  return options;
}

}  // namespace ort_runner
