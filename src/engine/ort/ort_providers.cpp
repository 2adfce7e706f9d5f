#include "engine/ort/ort_providers.hpp"

#include <span>

#include "core/error.hpp"
#include "engine/providers/nnapi.hpp"
#include "engine/providers/provider_choice.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// Provider options as the C API takes them.
struct OptionArrays {
  explicit OptionArrays(const KeyValues& options) {
    for (const auto& [key, value] : options) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
  }

  std::vector<const char*> keys;
  std::vector<const char*> values;
};

std::vector<std::string> built_in_providers(const OrtLibrary& ort) {
  char** names = nullptr;
  int count = 0;
  ort.check(ort->GetAvailableProviders(&names, &count));
  std::vector<std::string> providers;
  for (const char* name : std::span(names, count)) providers.push_back(flag_name_of_provider(name));
  ort.check(ort->ReleaseAvailableProviders(names, count));
  return providers;
}

void append_cuda(const OrtLibrary& ort, const OptionArrays& given, OrtSessionOptions* options) {
  const auto cuda = ort.create(ort->ReleaseCUDAProviderOptions, ort->CreateCUDAProviderOptions);
  ort.check(ort->UpdateCUDAProviderOptions(cuda.get(), given.keys.data(), given.values.data(),
                                           given.keys.size()));
  ort.check(ort->SessionOptionsAppendExecutionProvider_CUDA_V2(options, cuda.get()));
}

void append_tensorrt(const OrtLibrary& ort, KeyValues all, OrtSessionOptions* options) {
  const OptionArrays given(all);
  const auto tensorrt =
      ort.create(ort->ReleaseTensorRTProviderOptions, ort->CreateTensorRTProviderOptions);
  ort.check(ort->UpdateTensorRTProviderOptions(tensorrt.get(), given.keys.data(),
                                               given.values.data(), given.keys.size()));
  ort.check(ort->SessionOptionsAppendExecutionProvider_TensorRT_V2(options, tensorrt.get()));
  // Nodes that TensorRT declines should stay on the GPU.
  std::erase_if(all, [](const auto& option) { return option.first != "device_id"; });
  append_cuda(ort, OptionArrays(all), options);
}

void append_nnapi(const OrtLibrary& ort, const KeyValues& given, OrtSessionOptions* options) {
  OrtStatus* (*const append)(OrtSessionOptions*, std::uint32_t) =
      ort.symbol("OrtSessionOptionsAppendExecutionProvider_Nnapi");
  if (append == nullptr) throw run_failed("the library does not export NNAPI's entry point");
  ort.check(append(options, nnapi_flags(given)));
}

void append_built_in(const OrtLibrary& ort, const std::string& provider, const KeyValues& given,
                     OrtSessionOptions* options) {
  const OptionArrays arrays(given);
  if (provider == "nnapi") return append_nnapi(ort, given, options);
  if (provider == "cuda") return append_cuda(ort, arrays, options);
  if (provider == "tensorrt") return append_tensorrt(ort, given, options);
  if (provider == "openvino" && ort.has_api(17)) {
    return ort.check(ort->SessionOptionsAppendExecutionProvider_OpenVINO_V2(
        options, arrays.keys.data(), arrays.values.data(), arrays.keys.size()));
  }
  static const std::map<std::string, const char*> kGenericNames{{"xnnpack", "XNNPACK"},
                                                                {"webgpu", "WebGPU"},
                                                                {"qnn", "QNN"},
                                                                {"openvino", "OpenVINO"},
                                                                {"coreml", "CoreML"}};
  ort.check(ort->SessionOptionsAppendExecutionProvider(options, kGenericNames.at(provider),
                                                       arrays.keys.data(), arrays.values.data(),
                                                       arrays.keys.size()));
}

// Of the devices that a plugin offers for the provider: an NPU before a GPU before a CPU.
const OrtEpDevice* best_device(const OrtLibrary& ort, OrtEnv* env, std::string_view runtime_name) {
  const OrtEpDevice* const* devices = nullptr;
  std::size_t count = 0;
  ort.check(ort->GetEpDevices(env, &devices, &count));
  const auto rank = [&](const OrtEpDevice* device) {
    return ort->HardwareDevice_Type(ort->EpDevice_Device(device));
  };
  const OrtEpDevice* best = nullptr;
  for (const OrtEpDevice* device : std::span(devices, count)) {
    if (ort->EpDevice_EpName(device) != runtime_name) continue;
    if (best == nullptr || rank(device) > rank(best)) best = device;
  }
  return best;
}

void append_plugin(const OrtLibrary& ort, OrtEnvironment& environment, const Provider& provider,
                   const std::string& path, const KeyValues& given, OrtSessionOptions* options) {
  OrtEnv* env = environment.handle.get();
  if (!ort.has_api(22)) {
    throw run_failed("the plugin '{}' needs ONNX Runtime 1.22 or later, and this is {}", path,
                     ort.version());
  }
  const std::string name(provider.runtime_name);
  if (!environment.plugins.contains(name)) {
    ort.check(ort->RegisterExecutionProviderLibrary(env, name.c_str(), ort_path(path).c_str()));
    environment.plugins.insert(name);
  }
  const OrtEpDevice* device = best_device(ort, env, name);
  if (device == nullptr) throw no_device_error(path);
  const OptionArrays arrays(given);
  ort.check(ort->SessionOptionsAppendExecutionProvider_V2(
      options, env, &device, 1, arrays.keys.data(), arrays.values.data(), arrays.keys.size()));
}

}  // namespace

ProviderChoice append_provider(const OrtLibrary& ort, OrtEnvironment& environment,
                               const LoadRequest& request, OrtSessionOptions* options) {
  const std::string& name = request.settings.provider;
  const ProviderSource source{.is_built_in = std::ranges::count(built_in_providers(ort), name) > 0,
                              .flag_for_other_build = "--ort-dylib"};
  return set_up_provider(request, source, [&](const ProviderChoice& choice) {
    if (!choice.plugin) return append_built_in(ort, name, choice.options, options);
    append_plugin(ort, environment, provider_named(name), *choice.plugin, choice.options, options);
  });
}

std::vector<AssignedPart> assigned_parts(const OrtLibrary& ort, const OrtSession* session) {
  const OrtEpAssignedSubgraph* const* subgraphs = nullptr;
  std::size_t count = 0;
  ort.check(ort->Session_GetEpGraphAssignmentInfo(session, &subgraphs, &count));
  std::vector<AssignedPart> parts;
  for (const OrtEpAssignedSubgraph* subgraph : std::span(subgraphs, count)) {
    const char* name = nullptr;
    ort.check(ort->EpAssignedSubgraph_GetEpName(subgraph, &name));
    AssignedPart& part = parts.emplace_back(AssignedPart{name, {}});
    const OrtEpAssignedNode* const* nodes = nullptr;
    std::size_t size = 0;
    ort.check(ort->EpAssignedSubgraph_GetNodes(subgraph, &nodes, &size));
    for (const OrtEpAssignedNode* node : std::span(nodes, size)) {
      ort.check(ort->EpAssignedNode_GetOperatorType(node, &name));
      part.second.emplace_back(name);
    }
  }
  return parts;
}

}  // namespace ort_runner
