#include "spec/settings_json.hpp"

namespace ort_runner {

void to_json(Json& json, const Case& measured) {
  for_each_setting(measured, [&]<class T>(const Setting& row, const T& member) {
    Json& value = json[row.key];
    value = !row.unset.empty() && member == T() ? Json::parse(row.unset) : Json(member);
    if (row.member.ends_with("_s") && value.is_number()) value = value.get<double>() * 1000;
  });
  const Words& archives = measured.inputs.archives;
  json["inputs"] = archives.empty() ? Json() : Json(archives.front());
}

void from_json(const Json& json, Case& measured) {
  for_each_setting(measured, [&]<class T>(const Setting& row, T& member) {
    if (!json.contains(row.key)) return;
    Json value = json.at(row.key);
    if (row.member.ends_with("_s") && value.is_number()) value = value.get<double>() / 1000;
    member = !row.unset.empty() && value == Json::parse(row.unset) ? T() : value.get<T>();
  });
}

std::string SettingValue::text() const {
  const Json value = Json::parse(json);
  if (value.is_null()) return "default";
  return value.is_string() ? value.get<std::string>() : json;
}

SettingValue setting_value(const std::optional<std::string>& text) { return {one_line_json(text)}; }

std::map<std::string, SettingValue> speed_settings(const Case& measured) {
  Json config = measured;
  for_each_setting(measured, [&](const Setting& row, const auto&) {
    if (row.effect == Effect::kNone) config.erase(row.key);
  });
  std::map<std::string, SettingValue> settings;
  for (const auto& [key, value] : config.items()) {
    if (!value.is_object()) settings[key] = {one_line_json(value)};
    for (auto entry = value.begin(); value.is_object() && entry != value.end(); ++entry) {
      settings[key + ":" + entry.key()] = {one_line_json(entry.value())};
    }
  }
  return settings;
}

}  // namespace ort_runner
