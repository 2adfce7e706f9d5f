#pragma once

#include <string>
#include <vector>

#include "core/case.hpp"

namespace ort_runner {

// The flags that give a model this case's inputs, runtime and session.
std::vector<std::string> flags_of(const Case& measured);

}  // namespace ort_runner
