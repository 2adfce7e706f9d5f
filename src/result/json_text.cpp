#include "result/json_text.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

void append(const Json& json, std::size_t depth, std::string& text) {
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && std::ranges::all_of(json, &Json::is_number))) {
    text += one_line_json(json, true);
    return;
  }
  const char* separator = json.is_object() ? "{\n" : "[\n";
  for (const auto& item : json.items()) {
    text.append(std::exchange(separator, ",\n")).append(2 * (depth + 1), ' ');
    if (json.is_object()) text += one_line_json(item.key(), true) + ": ";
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
