#include "spec/settings.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "spec/values.hpp"

namespace ort_runner {
namespace {

double parse_number(const Setting& row, std::string_view text) {
  static const std::map<std::string_view, double (*)(std::string_view)> kParsers{
      {"SECONDS", parse_seconds},
      {"PERCENT", parse_percentage},
      {"HZ", parse_rate},
      {"DB", parse_decibels},
      {"TIME", parse_milliseconds}};
  const auto parser = kParsers.find(row.value);
  const double number = (parser == kParsers.end() ? parse_tolerance : parser->second)(text);
  if (row.is_above_zero && number == 0) {
    throw bad_input("expected more than 0{}", row.value == "PERCENT" ? "%" : " seconds");
  }
  return number;
}

std::string parse_text(const Setting& row, std::string_view text) {
  if (row.file == FileRole::kVariation) parse_key_value(text);
  if (row.file == FileRole::kVariation || row.file == FileRole::kCase) return std::string(text);
  if (row.file != FileRole::kNone || row.value == "PATH") return parse_path(text);
  const auto choices = split(row.value, '|');
  return std::string(choices.size() > 1 ? choices[parse_choice(text, choices)] : text);
}

template <class T>
void parse_into(T& member, const Setting& row, std::string_view text, InputSettings& inputs) {
  if constexpr (kIsA<T, std::optional>) {
    parse_into(member.emplace(), row, text, inputs);
  } else if constexpr (std::is_same_v<T, bool>) {
    member = row.value.empty() ? row.flag != row.opposite : parse_text(row, text) == "on";
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(parse_choice(text, split(row.value, '|')));
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    member = parse_integer(text, row.least, row.most);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    member = row.value == "SIZE" ? parse_bytes(text) : parse_seed(text);
  } else if constexpr (std::is_same_v<T, double>) {
    member = parse_number(row, text);
  } else if constexpr (std::is_same_v<T, std::string>) {
    member = parse_text(row, text);
  } else if constexpr (std::is_same_v<T, Words>) {
    member.push_back(parse_text(row, text));
  } else if constexpr (std::is_same_v<T, Lengths>) {
    member = parse_sizes(text);
  } else if constexpr (std::is_same_v<T, CpuSet>) {
    member = parse_cpus(text, cpu_clusters("/", allowed_cpus()));
  } else if constexpr (std::is_same_v<T, KeyValues>) {
    const auto [key, value] = row.splits_at_last_sign ? parse_named(text) : parse_key_value(text);
    // The text for an input of strings may start with a blank.
    member[key] = parse_text(row, &member == &inputs.values ? value : trim(value));
  } else if constexpr (std::is_same_v<T, AxisSizes>) {
    const auto [name, list] = parse_named(text);
    const Shape sizes = parse_sizes(list);
    member[name] = sizes.front();
    inputs.dim_cycles.erase(name);
    if (sizes.size() > 1) inputs.dim_cycles[name] = sizes;
  } else {
    const auto [name, shape] = parse_named(text);
    member[name] = parse_shape(shape);
  }
}

// The way back.
template <class T>
Words typed(const T& member, const Setting& row, const InputSettings& inputs) {
  if constexpr (kIsA<T, std::optional>) {
    return member ? typed(*member, row, inputs) : Words();
  } else if constexpr (std::is_same_v<T, bool>) {
    return {member ? "on" : "off"};
  } else if constexpr (std::is_enum_v<T>) {
    return {std::string(split(row.value, '|').at(static_cast<std::size_t>(member)))};
  } else if constexpr (std::is_same_v<T, Words>) {
    return member;
  } else if constexpr (std::is_same_v<T, CpuSet> || std::is_same_v<T, Lengths>) {
    return {fmt::format("{}", fmt::join(member, ","))};
  } else if constexpr (kIsA<T, std::map>) {
    Words entries;
    for (const auto& [name, value] : member) {
      if constexpr (std::is_same_v<T, Shapes>) {
        entries.push_back(
            fmt::format("{}={}{}", name, fmt::join(value, "x"), value.empty() ? "scalar" : ""));
      } else if (std::is_same_v<T, AxisSizes> && inputs.dim_cycles.contains(name)) {
        entries.push_back(fmt::format("{}={}", name, fmt::join(inputs.dim_cycles.at(name), ",")));
      } else {
        entries.push_back(fmt::format("{}={}", name, value));
      }
    }
    return entries;
  } else {
    return {fmt::format("{}", member)};
  }
}

// A suite passes a plain run's flags on to all its benchmarks.
int commands_of(const Setting& row) {
  const bool is_passed_on = (row.commands & kRun) != 0 && !row.is_untimed &&
                            row.file != FileRole::kModel && row.file != FileRole::kWritten;
  return row.commands | (is_passed_on ? kSuite : 0);
}

}  // namespace

std::vector<Setting> settings_of(int commands) {
  std::vector<Setting> rows;
  const Options defaults;
  for_each_setting(defaults, [&](const Setting& row, const auto&) {
    if (row.flag == "-" || (commands_of(row) & commands) == 0) return;
    rows.push_back(row);
    if (row.opposite.empty()) return;
    Setting& opposite = rows.emplace_back(row);
    opposite.flag = row.opposite;
    opposite.key = row.opposite.substr(2);
  });
  return rows;
}

void apply_setting(const Setting& setting, std::string_view value, Options& options) {
  for_each_setting(options, [&](const Setting& row, auto& member) {
    if (row.member == setting.member && (row.flag == setting.flag || row.opposite == setting.flag))
      parse_into(member, setting, value, options.measured.inputs);
  });
}

std::vector<GivenSetting> given_settings(const Case& measured) {
  const auto all_of = [](const Case& one) {
    std::vector<GivenSetting> all;
    for_each_setting(one, [&](const Setting& row, const auto& member) {
      if (row.flag != "-") all.push_back({row, typed(member, row, one.inputs)});
    });
    return all;
  };
  const std::vector<GivenSetting> defaults = all_of({});
  auto usual = defaults.begin();
  std::vector<GivenSetting> given;
  Case typed_case = measured;
  if (!measured.inputs.data.empty()) typed_case.inputs.archives.clear();
  for (GivenSetting& one : all_of(typed_case)) {
    if (one.values != (usual++)->values) given.push_back(std::move(one));
  }
  return given;
}

Words flags_of(const Case& measured) {
  Words words;
  for (const auto& [row, values] : given_settings(measured)) {
    for (const std::string& value : row.effect == Effect::kWork ? values : Words()) {
      words.push_back(row.flag);
      if (!row.value.empty()) words.push_back(value);
    }
  }
  return words;
}

KeyValues session_entries(const Case& measured) {
  KeyValues entries = measured.session.session_config;
  for (const auto& [row, values] : given_settings(measured)) {
    if (row.config_entry.empty()) continue;
    entries[std::string(row.config_entry)] = values.front() == "off" ? "0" : "1";
  }
  return entries;
}

}  // namespace ort_runner
