#pragma once

#include "result/result.hpp"

namespace ort_runner {

// The answer in one sentence, which starts with the sizes that it holds for.
std::string headline(const Result& result);

// Whether it leaves no figure with a meaning.
inline bool voids_figures(const Warning& warning) {
  return warning.code.is("emulated") || warning.code.is("cache_wrong");
}

}  // namespace ort_runner
