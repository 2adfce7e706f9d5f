// All that ort_runner may ask of a runtime before it knows the version.
#include <onnxruntime_c_api.h>

const OrtApiBase* OrtGetApiBase() noexcept {
  static constexpr OrtApiBase kBase{[](uint32_t) noexcept -> const OrtApi* { return nullptr; },
                                    []() noexcept { return "1.14.1"; }};
  return &kBase;
}
