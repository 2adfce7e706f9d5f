#pragma once

#include <string_view>

#include "engine/engine.hpp"

// The failures that several engines share.
namespace ort_runner {

// Going by a runtime's own message, since none of them has a code for it.
bool is_allocation_failure(std::string_view message);
Error allocation_error(std::string_view message);

// Registering a provider proves nothing: the runtime moves whatever it declines to the CPU. An
// empty placement is one that is not known.
void require_nodes_on(const LoadRequest& request, const std::vector<Placement>& placement,
                      bool may_fix_dims);

// From ONNX Runtime's own message. `runtime_flag` is the flag that would choose another version.
Error load_error(const LoadRequest& request, std::string_view version, std::string_view message,
                 std::string_view runtime_flag);

Error unavailable_error(std::string_view provider, const Error& reason);
Error inference_error(std::string_view message);

}  // namespace ort_runner
