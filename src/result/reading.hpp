#pragma once

#include <optional>
#include <string>
#include <utility>

namespace ort_runner {

// A value, or the reason why there is none. A report lists the reasons under "unavailable".
template <class T>
struct Reading : std::optional<T> {
  Reading() = default;
  Reading(T value) : std::optional<T>(std::move(value)) {}
  Reading(std::optional<T> value, std::string why_not)
      : std::optional<T>(std::move(value)), reason(*this ? "" : std::move(why_not)) {}

  const std::optional<T>& get() const { return *this; }

  std::string reason;
};

// A number of things that may pass what an integer holds.
struct Count {
  double value = 0;
};

}  // namespace ort_runner
