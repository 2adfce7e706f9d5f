#include "cli/suite/suite_keys.hpp"

#include "render/units.hpp"
#include "spec/values.hpp"

namespace ort_runner {
namespace {

using Type = TomlValue::Type;

const std::vector<Setting>& benchmark_settings() {
  static const std::vector<Setting> kRows = [] {
    std::vector<Setting> rows = settings_of(kScheduled | kAccuracy);
    std::erase_if(rows,
                  [](const Setting& row) { return row.is_untimed || row.group == Group::kOutput; });
    return rows;
  }();
  return kRows;
}

bool has_entries(const Setting& row) { return contains(row.value, "="); }

bool is_repeatable(const Setting& row) {
  return has_entries(row) || row.file == FileRole::kModel ||
         contains(text_of(row).help, "repeatable");
}

const Setting& setting_of_key(const std::string& key) {
  std::string flag = "--" + key.substr(std::min(key.find_first_not_of('-'), key.size()));
  std::ranges::replace(flag, '_', '-');
  if (const Setting* row = benchmark_setting(flag)) return *row;
  if (const Setting* row = benchmark_setting(flag.substr(0, flag.size() - 1));
      row != nullptr && flag.ends_with('s') && is_repeatable(*row))
    return *row;
  if (std::ranges::count(settings_of(kSuite), flag, &Setting::flag) > 0)
    throw bad_input("'{}' is about the whole suite. Give {} on the command line.", key, flag);
  Words keys{"name", "kind"};
  for (const Setting& row : benchmark_settings()) {
    keys.push_back(row.flag.substr(2));
    if (!contains(key, "-")) std::ranges::replace(keys.back(), '-', '_');
  }
  const std::string typed = lower_case(key.substr(0, 64));
  throw bad_input("there is no key '{}'. Did you mean '{}'?", key,
                  close_name(typed, keys).value_or(nearest_name(typed, keys).value_or("")));
}

// A list within a list is a shape.
std::string text_of(const TomlValue& value, const Setting& row, bool is_shape = false) {
  if (value.type == Type::kTable) throw bad_input("expected {}, and not a table", row.value);
  if (value.type == Type::kText) return value.text;
  if (value.type == Type::kSwitch) {
    const bool is_on = value.text == "true";
    if (row.value == "on|off" || row.file == FileRole::kVariation) return is_on ? "on" : "off";
    if (!has_entries(row)) throw bad_input("expected {}, and not {}", row.value, value.text);
    return is_on ? "1" : "0";
  }
  is_shape |= row.flag == "--shape";
  Words items;
  for (const TomlValue& item : value.items) items.push_back(text_of(item, row, true));
  if (items.empty() && !is_shape) throw bad_input("the list is empty");
  return items.empty() ? "scalar" : joined(items, is_shape ? "x" : ",");
}

// To TOML, a name with dots in it is tables within tables.
void add_entries(const TomlValue& table, const std::string& prefix, const Setting& row,
                 FlagUses& uses) {
  const char* separator = row.file == FileRole::kVariation && prefix.empty() ? ":" : ".";
  for (const TomlValue& entry : table.items) {
    if (entry.type == Type::kTable) {
      add_entries(entry, prefix + entry.key + separator, row, uses);
    } else {
      uses.push_back({&row, prefix + entry.key + "=" + text_of(entry, row), entry.line});
    }
  }
}

std::string case_text(const TomlValue& table, const std::string& path) {
  FlagUses uses;
  for (const TomlValue& entry : table.items) override_uses(uses, uses_of_key(entry, path));
  Words words = flag_words(uses);
  for (std::string& word : words) word = shell_word(word);
  return joined(words, " ");
}

// So that a file that was written on Windows works everywhere.
void mend_path(FlagUse& use) {
  if (use.row->file == FileRole::kNone || use.row->file == FileRole::kCase) return;
  if (std::ranges::any_of(use.value, [](unsigned char c) { return c < ' '; })) {
    throw bad_input(
        "the path has a control character, which a \\ makes between double quotes. Write it with "
        "/");
  }
  std::ranges::replace(use.value, '\\', '/');
}

void add_uses(const TomlValue& value, const Setting& row, FlagUses& uses) {
  if (value.type == Type::kText && value.text == kUnset) {
    uses.push_back(
        {row.flag == "--strict" ? benchmark_setting("--lenient") : &row, value.text, value.line});
  } else if (row.value.empty()) {
    if (value.type != Type::kSwitch) throw bad_input("expected true or false, without quotes");
    uses.push_back(
        in_terms_of_lenient({&row, std::string(value.text == "true" ? "" : kUnset), value.line}));
  } else if (value.type == Type::kTable && has_entries(row)) {
    add_entries(value, "", row, uses);
  } else {
    const std::string text = text_of(value, row);
    for (const std::string& entry : row.takes_several ? split_entries(text) : Words{text})
      uses.push_back({&row, entry, value.line});
  }
}

void check_use(const FlagUse& use, bool was_list) {
  try {
    Options scratch;
    if (!use.is_unset()) apply_setting(*use.row, use.value, scratch);
  } catch (const Error& error) {
    throw bad_input("{}{}{}", has_entries(*use.row) ? use.value + ": " : "", error.what(),
                    was_list ? ". To compare several values, put them in 'vary'." : "");
  }
}

}  // namespace

std::string FlagUse::entry_name() const {
  const std::size_t sign = row->splits_at_last_sign ? value.rfind('=') : value.find('=');
  if (!has_entries(*row) || sign == std::string::npos) return "";
  return std::string(trim(std::string_view(value).substr(0, sign)));
}

bool FlagUse::is_unset() const {
  // A runtime's own option can have that word as its value.
  const bool has_free_entries = row->value == "K=V" || row->file == FileRole::kVariation;
  return value == kUnset ||
         (has_entries(*row) && !has_free_entries && value.ends_with("=" + std::string(kUnset)));
}

const Setting* benchmark_setting(std::string_view flag) {
  const auto found = std::ranges::find(benchmark_settings(), flag, &Setting::flag);
  return found != benchmark_settings().end() ? &*found : nullptr;
}

FlagUse in_terms_of_lenient(FlagUse use) {
  if (use.row->flag != "--strict") return use;
  return {benchmark_setting("--lenient"), std::string(use.is_unset() ? "" : kUnset), use.line};
}

FlagUses uses_of_key(const TomlValue& entry, const std::string& path) {
  const auto at_line = [&](std::size_t line, const std::string& lead, const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      throw error_at(path, line, "{}{}", lead, error.what());
    }
  };
  const Setting* row = nullptr;
  at_line(entry.line, "", [&] { row = &setting_of_key(entry.key); });
  const std::string lead = entry.key + ": ";
  const bool is_list = entry.type == Type::kList;
  const bool repeats = is_list && is_repeatable(*row);
  FlagUses uses;
  for (const TomlValue& value : repeats ? std::span(entry.items) : std::span(&entry, 1)) {
    if (row->file == FileRole::kCase && value.type == Type::kTable) {
      uses.push_back({row, case_text(value, path), value.line});
    } else {
      at_line(value.line, lead, [&] { add_uses(value, *row, uses); });
    }
  }
  for (FlagUse& use : uses) {
    at_line(use.line, lead, [&] {
      mend_path(use);
      check_use(use, is_list && !repeats);
    });
  }
  if (uses.empty()) uses.push_back({row, std::string(kUnset), entry.line});
  return uses;
}

void override_uses(FlagUses& uses, const FlagUses& later) {
  std::set<std::pair<const Setting*, std::string>> replaced;
  for (const FlagUse& use : later) replaced.emplace(use.row, use.entry_name());
  std::erase_if(uses, [&](const FlagUse& use) {
    return replaced.contains({use.row, ""}) || replaced.contains({use.row, use.entry_name()});
  });
  uses.insert(uses.end(), later.begin(), later.end());
}

Words flag_words(const FlagUses& uses) {
  Words words;
  for (const FlagUse& use : uses) {
    if (use.is_unset()) continue;
    words.push_back(use.row->flag);
    if (!use.row->value.empty()) words.push_back(use.value);
  }
  return words;
}

}  // namespace ort_runner
