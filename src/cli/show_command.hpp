#pragma once

#include "render/console.hpp"
#include "spec/options.hpp"

namespace ort_runner {

int show_reports(const Options& options, Console& console);

}  // namespace ort_runner
