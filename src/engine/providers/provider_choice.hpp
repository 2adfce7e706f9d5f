#pragma once

#include <filesystem>
#include <functional>

#include "engine/engine.hpp"

namespace ort_runner {

// What an engine's build of ONNX Runtime offers.
struct ProviderSource {
  bool is_built_in = false;
  // Where pip puts packages for it, if that is not where it put this program.
  std::optional<std::filesystem::path> site_packages;
  std::string_view flag_for_other_build;
};

// The user's provider options, and a value wherever the provider's own default would mislead.
KeyValues provider_options_with_defaults(const SessionSettings& settings, std::int64_t usable_cpus);

// Settles the options and the plugin of the request's provider, and has `append` add it to the
// session's options. Throws wherever the runtime would go on with the CPU, or with a stand-in for
// the accelerator, under the provider's name.
ProviderChoice set_up_provider(const LoadRequest& request, const ProviderSource& source,
                               const std::function<void(const ProviderChoice&)>& append);

Error no_device_error(const std::string& plugin);

}  // namespace ort_runner
