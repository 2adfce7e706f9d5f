#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

namespace ort_runner {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string one_line_json(const Json& json, bool as_ascii = false) {
  return json.dump(-1, ' ', as_ascii, Json::error_handler_t::replace);
}

// Calls `parse` with a file's characters. Windows PowerShell writes redirected output in UTF-16.
Json parse_json_file(std::string_view bytes, const auto& parse) {
  if (!bytes.starts_with("\xFF\xFE")) return parse(bytes);
  return parse(
      std::u16string_view(reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2));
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
