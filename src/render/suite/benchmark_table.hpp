#pragma once

#include "render/document.hpp"
#include "result/suite.hpp"

namespace ort_runner {

// One table, in their order and with no ranking: a row for each run, case and shape. Then why each
// one failed that did.
Section benchmarks_section(const Benchmarks& benchmarks, Medium medium);

}  // namespace ort_runner
