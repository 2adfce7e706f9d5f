#pragma once

#include "core/json.hpp"
#include "render/console.hpp"

namespace ort_runner {

// Asks python/ort_data, which decodes and fetches with libraries that only Python has. Under
// ort_device it runs on the host. Throws its errors. `activity` is for the progress bar.
Json ask_helper(const Json& request, std::string_view activity, const Options& options);

// Has it convert a model while this command runs. Throws as a Converter does.
void ask_converter(const Json& request, std::string_view activity, double seconds,
                   const Options& options, Console& console);

// Where this machine has a file or folder of the helper's.
std::string place_of_helpers(const std::string& path, FileRole role, const Options& options);

}  // namespace ort_runner
