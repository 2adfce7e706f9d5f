#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ort_runner {

// What an engine can do. Code outside engine/ asks these, and never the name.
struct EngineTraits {
  std::string_view name;
  std::string_view library_flag;  // names its library or interpreter, and is of no use to another
  bool has_session_settings = true;  // those of spec/case.hpp, which `tune` tries
  bool has_providers = true;         // it places nodes on them, and loads what they compiled
  bool has_arena = true;
  bool has_verbose_log = true;
  bool reads_ort_format = true;
  bool overrides_defaults = true;  // an input that has a default can be given a value
  bool has_threads = true;
  bool fixes_every_axis = false;  // named or not, as it loads a model
  bool streams = true;            // an output can be the next call's input, with no copy
  bool generates = true;          // that, with shapes that change and logits read in place
};

// The first is the default.
inline constexpr auto kEngines = std::to_array<EngineTraits>({
    {"ort", "--ort-dylib"},
    {.name = "tract",
     .library_flag = "--tract-dylib",
     .has_session_settings = false,
     .has_providers = false,
     .has_arena = false,
     .has_verbose_log = false,
     .reads_ort_format = false,
     .overrides_defaults = false,
     .has_threads = false,
     .fixes_every_axis = true,
     .generates = false},
    {.name = "python", .library_flag = "--python", .streams = false, .generates = false},
});

// A report of a later release may name one that is not known here.
inline const EngineTraits& engine_named(std::string_view name) {
  const auto* const found = std::ranges::find(kEngines, name, &EngineTraits::name);
  return found == kEngines.end() ? kEngines.front() : *found;
}

}  // namespace ort_runner
