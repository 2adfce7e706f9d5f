#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ort_runner {

// What an engine can do. Code outside engine/ asks these, and never the name.
struct EngineTraits {
  std::string_view name;
  std::string_view library_flag;  // names its library or interpreter, and is of no use to another
  // It has ONNX Runtime's providers, session settings, log, profiler and .ort format.
  bool is_onnxruntime = true;
  bool has_threads = true;
  bool fixes_every_axis = false;  // named or not, as it loads a model
  bool streams = true;            // an output can be the next call's input, with no copy
  bool generates = true;          // that, with shapes that change and logits read in place
};

// The first is the default.
inline constexpr auto kEngines = std::to_array<EngineTraits>({
    {"ort", "--ort-dylib"},
    {"tract", "--tract-dylib", false, false, true, true, false},
    {"python", "--python", true, true, false, false, false},
});

// A report of a later release may name one that is not known here.
inline const EngineTraits& engine_named(std::string_view name) {
  const auto* const found = std::ranges::find(kEngines, name, &EngineTraits::name);
  return found == kEngines.end() ? kEngines.front() : *found;
}

}  // namespace ort_runner
