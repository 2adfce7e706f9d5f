#include "engine/provider_options.hpp"

#include "core/error.hpp"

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

std::uint32_t nnapi_flags(const KeyValues& options) {
  static const std::map<std::string, std::uint32_t> kFlags{
      {"use_fp16", 1}, {"use_nchw", 2}, {"cpu_disabled", 4}, {"cpu_only", 8}};
  std::uint32_t flags = 0;
  for (const auto& [key, value] : options) {
    const auto flag = kFlags.find(key);
    if (flag == kFlags.end() || (value != "0" && value != "1")) {
      throw bad_input(
          "--provider-option {}={}: NNAPI takes use_fp16, use_nchw, cpu_disabled and "
          "cpu_only, each 0 or 1",
          key, value);
    }
    if (value == "1") flags |= flag->second;
  }
  return flags;
}

}  // namespace ort_runner
