#pragma once

#include <string>

#include "core/json.hpp"

// Reading the fields of a report.
namespace ort_runner {

// A field that an older report may lack. It is not copied.
inline const Json& optional_at(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

inline const Json::array_t& list_at(const Json& object, const char* key) {
  static const Json::array_t kNone;
  const Json& list = optional_at(object, key);
  return list.is_null() ? kNone : list.get_ref<const Json::array_t&>();
}

inline std::string string_at(const Json& object, const char* key) { return object.at(key); }

// The field at a place such as "/latency/p50_ms"; null if there is none.
inline Json value_at(const Json& object, const std::string& place) {
  return object.value(Json::json_pointer(place), Json());
}

}  // namespace ort_runner
