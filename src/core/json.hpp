#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace ort_runner {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string one_line_json(const Json& json, bool as_ascii = false) {
  return json.dump(-1, ' ', as_ascii, Json::error_handler_t::replace);
}

}  // namespace ort_runner

// An empty optional is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ort_runner::Json& json, const std::optional<T>& value) {
    json = value ? ort_runner::Json(*value) : ort_runner::Json();
  }

  static void from_json(const ort_runner::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};
