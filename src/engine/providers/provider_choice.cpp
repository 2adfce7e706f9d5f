#include "engine/providers/provider_choice.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "engine/failures.hpp"
#include "engine/providers/nnapi.hpp"
#include "engine/providers/qnn.hpp"
#include "platform/file.hpp"
#include "platform/machine/device.hpp"
#include "platform/shared_library.hpp"
#include "platform/system.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// The command that pip installs sets it to its interpreter's folders.
const char* plugin_path() { return std::getenv("ORT_RUNNER_PLUGIN_PATH"); }

std::vector<fs::path> plugin_folders(const ProviderSource& source) {
  std::vector<fs::path> folders;
  if (source.site_packages) folders.push_back(*source.site_packages);
  folders.push_back(own_executable().parent_path());
  for (fs::path above = folders.back(); above.has_relative_path(); above = above.parent_path()) {
    if (above.filename().string().ends_with("-packages")) folders.push_back(above);
  }
  for (const std::string_view folder :
       split(plugin_path() != nullptr ? plugin_path() : "", kThisSystem.list_separator)) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

// In a bundle it lies beside the program, and in a wheel inside its package. Qualcomm's wheel
// for x64 Windows has a folder for each processor.
std::optional<std::string> find_plugin(const Provider& provider, const ProviderSource& source) {
  if (provider.package.empty()) return std::nullopt;
  std::string package(provider.package);
  std::ranges::replace(package, '-', '_');
  const std::string name =
      library_file(fmt::format("onnxruntime_providers_{}", provider.flag_name));
  for (const fs::path& folder : plugin_folders(source)) {
    for (const fs::path& file :
         {folder / name, folder / package / name, folder / package / "libs" / "amd64" / name}) {
      if (std::error_code absent; fs::exists(file, absent)) return fs::absolute(file).string();
    }
  }
  return std::nullopt;
}

Error absent_error(const Provider& provider, const ProviderSource& source,
                   const DeviceInfo& device) {
  std::string cure = "Name";
  if (!device.android_properties.empty()) {
    if (provider.flag_name == "qnn") cure = "The android-arm64 bundle has it. Otherwise name";
  } else if (!provider.package.empty()) {
    const bool finds_packages = source.site_packages || plugin_path() != nullptr;
    const std::string beside =
        " --no-deps --target " + shell_word(own_executable().parent_path().string());
    cure = fmt::format("Install its plugin: pip install {}{}\nOr name", provider.package,
                       finds_packages ? "" : beside);
  }
  return run_failed(
      "not in this build of ONNX Runtime\n{} a build that has it with {}, or a plugin with "
      "--provider-library.",
      cure, source.flag_for_other_build);
}

ProviderChoice choose(const SessionSettings& settings, const ProviderSource& source,
                      const DeviceInfo& device) {
  const Provider& provider = provider_named(settings.provider);
  ProviderChoice choice{provider_options_with_defaults(settings, device.usable_cpus)};
  if (settings.provider_library) {
    choice.plugin = fs::absolute(*settings.provider_library).string();
    if (const auto problem = library_problem(*choice.plugin)) {
      throw run_failed("the --provider-library '{}' {}", *choice.plugin, *problem);
    }
  } else if (!source.is_built_in) {
    choice.plugin = find_plugin(provider, source);
  }
  const bool is_present = source.is_built_in || choice.plugin;
  std::optional<std::string> problem;
  if (settings.provider == "qnn") {
    problem = qnn_problem(device.android_properties, choice.options, is_present, finds_qnn_library);
    choice.emulation = qnn_emulation(device.architecture, choice.options);
  }
  if (settings.provider == "nnapi" && is_present) problem = nnapi_problem(choice.options);
  if (problem) throw run_failed("{}", *problem);
  if (!is_present) throw absent_error(provider, source, device);
  return choice;
}

}  // namespace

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
    options.emplace("backend_path", library_file("QnnHtp"));
  }
  // The runtime's own default, stated so that the report has it.
  if (settings.provider == "coreml") options.emplace("MLComputeUnits", "ALL");
  return options;
}

ProviderChoice set_up_provider(const LoadRequest& request, const ProviderSource& source,
                               const std::function<void(const ProviderChoice&)>& append) {
  if (request.settings.provider == "cpu") return {};
  try {
    ProviderChoice choice = choose(request.settings, source, describe_device());
    append(choice);
    if (choice.emulation && !request.allow_emulation) throw emulation_error(*choice.emulation);
    return choice;
  } catch (const Error& error) {
    throw unavailable_error(request.settings.provider, error);
  }
}

Error no_device_error(const std::string& plugin) {
  const std::string hint = qnn_plugin_hint(describe_device().android_properties);
  return run_failed("the plugin '{}' was loaded but offers no device for it. {}", plugin,
                    contains(plugin, "qnn") && !hint.empty()
                        ? hint
                        : "Check that it is the right plugin, and that the device's driver is "
                          "installed.");
}

}  // namespace ort_runner
