#include "report/json_text.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

void append(const Json& json, std::size_t depth, std::string& text) {
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && std::ranges::all_of(json, &Json::is_number))) {
    text += one_line(json);
    return;
  }
  const char* separator = json.is_object() ? "{\n" : "[\n";
  for (const auto& item : json.items()) {
    text.append(std::exchange(separator, ",\n")).append(2 * (depth + 1), ' ');
    if (json.is_object()) text += one_line(item.key()) + ": ";
    append(item.value(), depth + 1, text);
  }
  text.append("\n").append(2 * depth, ' ').append(json.is_object() ? "}" : "]");
}

}  // namespace

std::string json_text(const Json& json) {
  std::string text;
  append(json, 0, text);
  text += '\n';
  return text;
}

}  // namespace ort_runner
