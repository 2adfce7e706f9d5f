#pragma once

#include "formats/toml_file.hpp"
#include "spec/settings.hpp"

// A key of a suite's file, as the flag that it stands for.
namespace ort_runner {

// The value that takes back what [defaults] gave.
inline constexpr std::string_view kUnset = "default";

struct FlagUse {
  const Setting* row = nullptr;
  std::string value;  // as it would be typed; empty for a switch
  std::size_t line = 0;

  // Of NAME=VALUE. Empty for any other flag, and for one that is unset as a whole.
  std::string entry_name() const;
  bool is_unset() const;
};

using FlagUses = std::vector<FlagUse>;

// Null unless a benchmark can have this flag.
const Setting* benchmark_setting(std::string_view flag);

// --strict and --lenient are one setting, so that either overrides the other.
FlagUse in_terms_of_lenient(FlagUse use);

// One for each time that the flag would be given. Throws, with the line, for a bad key or value.
FlagUses uses_of_key(const TomlValue& entry, const std::string& path);

// The later ones replace the earlier ones' flag or, for NAME=VALUE, its entry of that name.
void override_uses(FlagUses& uses, const FlagUses& later);

// Without those that are unset.
Words flag_words(const FlagUses& uses);

}  // namespace ort_runner
