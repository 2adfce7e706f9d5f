#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace ort_runner {

struct Provider {
  std::string_view flag_name;
  std::string_view runtime_name;
  bool memory_is_in_process;
  bool compiles = false;  // whole partitions of the graph, rather than bring a kernel for each node
  bool needs_static_shapes = false;
  std::string_view package;  // on PyPI, with the provider's plugin
};

inline constexpr auto kProviders = std::to_array<Provider>({
    {"cpu", "CPUExecutionProvider", true},
    {"xnnpack", "XnnpackExecutionProvider", true},
    {"nnapi", "NnapiExecutionProvider", false, true, true},
    {"webgpu", "WebGpuExecutionProvider", false, false, false, "onnxruntime-ep-webgpu"},
    {"qnn", "QNNExecutionProvider", false, true, true, "onnxruntime-qnn"},
    {"cuda", "CUDAExecutionProvider", false},
    {"tensorrt", "TensorrtExecutionProvider", false, true},
    {"openvino", "OpenVINOExecutionProvider", false, true},
    {"coreml", "CoreMLExecutionProvider", false, true, true},
});

// The name must be one of kProviders.
inline const Provider& provider_named(std::string_view flag_name) {
  return kProviders.at(std::ranges::find(kProviders, flag_name, &Provider::flag_name) -
                       kProviders.begin());
}

// A provider without a flag keeps the runtime's name.
inline std::string flag_name_of_provider(std::string_view runtime_name) {
  const auto* const found = std::ranges::find(kProviders, runtime_name, &Provider::runtime_name);
  return std::string(found == kProviders.end() ? runtime_name : found->flag_name);
}

}  // namespace ort_runner
