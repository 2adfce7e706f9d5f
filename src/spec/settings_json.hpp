#pragma once

#include "core/json.hpp"
#include "spec/settings.hpp"

namespace ort_runner {

template <class Enum>
concept Named = requires(Enum value) { names_of(value); };

void to_json(Json& json, const Named auto& value) { json = name_of(value); }

// Throws std::out_of_range for a name that this release does not know.
template <Named Enum>
void from_json(const Json& json, Enum& value) {
  const auto& names = names_of(value);
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) throw std::out_of_range("a setting has an unknown value");
  value = static_cast<Enum>(found - names.begin());
}

// As in a report's "config", which has no model. A key that is missing stays at its default.
void to_json(Json& json, const Case& measured);
void from_json(const Json& json, Case& measured);

}  // namespace ort_runner
