#pragma once

#include <string>
#include <string_view>

#include "core/readings.hpp"
#include "core/text.hpp"

namespace ort_runner {

// What differs between the systems, for code that is the same on all. Android counts as Linux.
struct SystemTraits {
  std::string_view library_prefix;
  std::string_view library_suffix;
  std::string_view library_kind;  // what follows "is not" about any other file
  char list_separator = ':';      // in a variable such as PATH
  const char* home_variable = "HOME";
  const char* python = "python3";
  // It expands wildcards, and a backslash is its escape rather than a part of paths.
  bool has_posix_shell = true;
  std::string (*name_without_case)(std::string_view) = lower_case;
  MemoryTerms memory_terms = MemoryTerms::kPss;
  bool resets_peak_memory = true;
};

extern const SystemTraits kThisSystem;

// "libtract.so", "libtract.dylib" or "tract.dll"
inline std::string library_file(std::string_view name) {
  return std::string(kThisSystem.library_prefix).append(name).append(kThisSystem.library_suffix);
}

}  // namespace ort_runner
