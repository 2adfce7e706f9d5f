#pragma once

#include <string_view>

namespace ort_runner {

// The one argument that makes the program a worker.
inline constexpr std::string_view kWorkerFlag = "--worker";

// Carries out the parent's commands until it hangs up, then ends the process.
[[noreturn]] void serve_as_worker();

}  // namespace ort_runner
