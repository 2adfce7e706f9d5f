#include "engine/ort/ort_options.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "engine/providers/placement_log.hpp"
#include "platform/shared_library.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

GraphOptimizationLevel optimization_level(const OrtLibrary& ort, const std::string& name) {
  static const std::map<std::string, GraphOptimizationLevel> kLevels{
      {"disable", ORT_DISABLE_ALL},
      {"basic", ORT_ENABLE_BASIC},
      {"extended", ORT_ENABLE_EXTENDED},
      {"layout", ORT_ENABLE_LAYOUT},
      {"all", ORT_ENABLE_ALL}};
  if (name == "layout" && !ort.has_api(23)) {
    throw run_failed(
        "--graph-optimization-level layout needs ONNX Runtime 1.23 or later, and this "
        "is {}. Use extended or all.",
        ort.version());
  }
  return kLevels.at(name);
}

}  // namespace

KeyValues config_entries(const LoadRequest& request) {
  KeyValues entries = session_entries({.session = request.settings});
  if (records_placement(request)) entries["session.record_ep_graph_assignment_info"] = "1";
  // The runtime would go by the file's extension.
  entries.emplace("session.load_model_format",
                  request.format == ModelFormat::kOrt ? "ORT" : "ONNX");
  return entries;
}

std::string custom_ops_path(const std::string& library) {
  std::string path = std::filesystem::absolute(library).string();
  if (const auto problem = library_problem(path)) {
    throw bad_input("the --custom-ops library '{}' {}", path, *problem);
  }
  return path;
}

OrtHandle<OrtSessionOptions> make_session_options(const OrtLibrary& ort,
                                                  const LoadRequest& request) {
  auto handle = ort.create(ort->ReleaseSessionOptions, ort->CreateSessionOptions);
  OrtSessionOptions* options = handle.get();
  const SessionSettings& settings = request.settings;
  if (settings.threads) {
    ort.check(ort->SetIntraOpNumThreads(options, static_cast<int>(*settings.threads)));
  }
  if (settings.inter_op_threads) {
    ort.check(ort->SetInterOpNumThreads(options, static_cast<int>(*settings.inter_op_threads)));
  }
  if (settings.execution_mode) {
    const bool is_parallel = *settings.execution_mode == "parallel";
    ort.check(ort->SetSessionExecutionMode(options, is_parallel ? ORT_PARALLEL : ORT_SEQUENTIAL));
  }
  if (settings.graph_optimization_level) {
    const auto level = optimization_level(ort, *settings.graph_optimization_level);
    ort.check(ort->SetSessionGraphOptimizationLevel(options, level));
  }
  if (settings.disable_cpu_arena) ort.check(ort->DisableCpuMemArena(options));
  if (settings.disable_mem_pattern) ort.check(ort->DisableMemPattern(options));
  for (const auto& [key, value] : config_entries(request)) {
    ort.check(ort->AddSessionConfigEntry(options, key.c_str(), value.c_str()));
  }
  for (const auto& [name, size] : request.fixed_dims) {
    ort.check(ort->AddFreeDimensionOverrideByName(options, name.c_str(), size));
  }
  for (const std::string& library : settings.custom_ops) {
    ort.check(
        ort->RegisterCustomOpsLibrary_V2(options, ort_path(custom_ops_path(library)).c_str()));
  }
  if (request.profile_prefix) {
    ort.check(ort->EnableProfiling(options, ort_path(*request.profile_prefix).c_str()));
  }
  if (request.optimized_model_path) {
    ort.check(
        ort->SetOptimizedModelFilePath(options, ort_path(*request.optimized_model_path).c_str()));
  }
  return handle;
}

}  // namespace ort_runner
