#pragma once

#include "core/json.hpp"
#include "spec/options.hpp"

namespace ort_runner {

// Asks python/ort_data, which decodes and fetches with libraries that only Python has. Under
// ort_device it runs on the host. Throws its errors. `activity` is for the progress bar.
Json ask_helper(const Json& request, std::string_view activity, const Options& options);

// Where this machine has a file or folder of the helper's.
std::string place_of_helpers(const std::string& path, FileRole role, const Options& options);

}  // namespace ort_runner
