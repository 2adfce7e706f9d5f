#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/members.hpp"

namespace ort_runner {

// A value, or the reason why there is none. A report lists the reasons under "unavailable".
template <class T>
struct Reading : std::optional<T> {
  Reading() = default;
  Reading(T value) : std::optional<T>(std::move(value)) {}
  Reading(std::optional<T> value, std::string why_not = "")
      : std::optional<T>(std::move(value)), reason(*this ? "" : std::move(why_not)) {}

  const std::optional<T>& get() const { return *this; }

  std::string reason;
};

// Gives a reason to each Reading inside that is empty, and has none of its own.
template <class T>
void explain_gaps(T& value, const std::string& reason) {
  if constexpr (kIsA<T, Reading>) {
    if (!value && value.reason.empty()) value.reason = reason;
  } else if constexpr (kIsA<T, std::optional>) {
    if (value) explain_gaps(*value, reason);
  } else if constexpr (kIsA<T, std::vector>) {
    for (auto& item : value) explain_gaps(item, reason);
  } else if constexpr (Described<T>) {
    for_each_member(value, [&](const auto&, auto& member) { explain_gaps(member, reason); });
  }
}

// A number of things that may pass what an integer holds.
struct Count {
  double value = 0;
};

}  // namespace ort_runner
