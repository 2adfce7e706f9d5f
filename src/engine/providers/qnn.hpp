#pragma once

#include <functional>
#include <optional>
#include <string>

#include "spec/case.hpp"

namespace ort_runner {

// Whether Android's loader, or for a Skel the DSP's, would find the library.
bool finds_qnn_library(const std::string& name);

// Why QNN cannot work: a line with the cause, then advice. The runtime itself would only log an
// error and use the CPU. `options` must include this program's defaults.
std::optional<std::string> qnn_problem(const KeyValues& android_properties,
                                       const KeyValues& options, bool is_in_build,
                                       const std::function<bool(const std::string&)>& finds);

// How the backend is emulated, as a clause.
std::optional<std::string> qnn_emulation(std::string_view architecture, const KeyValues& options);

// Why the plugin may find no NPU on this phone. Empty if nothing speaks against it.
std::string qnn_plugin_hint(const KeyValues& android_properties);

}  // namespace ort_runner
