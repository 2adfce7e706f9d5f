#pragma once

#include "spec/options.hpp"

// What follows from the table of settings.
namespace ort_runner {

// Calls `visit` with each row, complete with its flag and key, and with its member.
template <class Settings>
void for_each_setting(Settings& settings, const auto& visit) {
  for_each_member(settings, [&]<class Row>(Row row, auto& member) {
    if constexpr (std::is_null_pointer_v<Row>) {
      for_each_setting(member, visit);
    } else {
      const bool is_seconds = row.member.ends_with("_s");
      std::string name(row.member.substr(0, row.member.size() - (is_seconds ? 2 : 0)));
      if (row.key.empty()) row.key = name + (is_seconds ? "_ms" : "");
      std::ranges::replace(name, '_', '-');
      if (row.flag.empty()) row.flag = "--" + name;
      visit(row, member);
    }
  });
}

const SettingText& text_of(const Setting& row);

// The rows that have a flag in any of these commands.
std::vector<Setting> settings_of(int commands);

// Throws an Error that says what was expected.
void apply_setting(const Setting& setting, std::string_view value, Options& options);

struct GivenSetting {
  Setting row;
  Words values;  // as they would be typed, one for each use of the flag
};

// Those that are not at their default.
std::vector<GivenSetting> given_settings(const Case& measured);

// The flags that give a model this case's inputs, runtime and session.
Words flags_of(const Case& measured);

// The user's --session-config, and the entries that other settings come down to.
KeyValues session_entries(const Case& measured);

// A setting's value, for showing and for telling it from another.
struct SettingValue {
  std::string json = "null";

  std::string text() const;  // "default" for null
  auto operator<=>(const SettingValue&) const = default;
};

SettingValue setting_value(const std::optional<std::string>& text);

// Those that can change the speed, by their keys in a report. A colon leads to one entry of a map.
std::map<std::string, SettingValue> speed_settings(const Case& measured);

}  // namespace ort_runner
