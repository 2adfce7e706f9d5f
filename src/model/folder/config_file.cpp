#include "model/folder/config_file.hpp"

#include <algorithm>
#include <cmath>

#include "platform/file.hpp"

namespace ort_runner {
namespace {

constexpr std::uintmax_t kLargestConfigBytes = 2 << 20;
constexpr int kDeepestConfigKey = 5;
constexpr double kLargestConfigNumber = 1 << 30;

template <class Char>
Json parse_characters(std::basic_string_view<Char> text) {
  std::basic_string<Char> plain;
  while (!text.empty()) {
    std::size_t length = 0;
    for (const std::string_view word : {"Infinity", "NaN"}) {
      if (std::ranges::equal(text.substr(0, word.size()), word)) length = word.size();
    }
    plain += length > 0 ? Char{'0'} : text.front();
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    return depth <= kDeepestConfigKey;
  };
  return Json::parse(plain.begin(), plain.end(), is_shallow, false);
}

std::optional<Stated<std::int64_t>> stated_number(const Json& value, std::int64_t least,
                                                  std::string_view key, std::string_view place) {
  if (!value.is_number()) return std::nullopt;
  const auto number = value.get<double>();
  if (number != std::floor(number) || number < static_cast<double>(least) ||
      number > kLargestConfigNumber) {
    return std::nullopt;
  }
  return Stated<std::int64_t>{static_cast<std::int64_t>(number),
                              fmt::format("{} in {}", key, place)};
}

// Links stay unresolved: in a download cache they lead to a folder of nameless files.
std::filesystem::path unresolved_path(const ModelInfo& model) {
  return std::filesystem::absolute(model.file.path).lexically_normal();
}

}  // namespace

const Json& ConfigFile::at(std::string_view key) const {
  static const Json absent;
  const Json* value = &json;
  for (const std::string_view part : split(key, '.')) {
    const auto inner = value->find(part);
    if (inner == value->end()) return absent;
    value = &*inner;
  }
  return *value;
}

std::string ConfigFile::text(std::string_view key) const {
  const Json& value = at(key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::optional<Stated<std::int64_t>> ConfigFile::number(std::string_view key,
                                                       std::int64_t least) const {
  return stated_number(at(key), least, key, name);
}

std::optional<ConfigFile> read_config(const std::filesystem::path& folder, std::string_view name) {
  // There is a size only for a regular file, so a pipe cannot make the run wait.
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(folder / name, absent);
  if (absent || bytes > kLargestConfigBytes) return std::nullopt;
  return ConfigFile{std::string(name),
                    parse_json_file(read_text(folder / name).value_or(""),
                                    [](auto text) { return parse_characters(text); })};
}

std::vector<ConfigFile> shared_configs(const ModelInfo& model, const Words& names) {
  const std::filesystem::path folder = unresolved_path(model).parent_path();
  std::vector<ConfigFile> files;
  for (const std::string place : {"", "../"}) {
    for (const std::string& name : names) {
      if (auto file = read_config(folder, place + name)) files.push_back(std::move(*file));
    }
    if (folder.filename() != kExportsFolder) break;
  }
  return files;
}

std::vector<ConfigFile> own_and_shared_configs(const ModelInfo& model, const Words& names) {
  const std::filesystem::path path = unresolved_path(model);
  Words own{path.filename().string()};
  if (path.has_extension()) own.push_back(path.stem().string());
  std::vector<ConfigFile> files;
  for (const std::string& name : own) {
    if (auto file = read_config(path.parent_path(), name + ".json")) {
      file->is_own = true;
      files.push_back(std::move(*file));
    }
  }
  std::ranges::move(shared_configs(model, names), std::back_inserter(files));
  return files;
}

Json parse_config(std::string_view text) { return parse_characters(text); }

std::optional<Stated<std::int64_t>> metadata_number(const ModelInfo& model, const std::string& key,
                                                    std::int64_t least) {
  const auto text = model.metadata.find(key);
  if (text == model.metadata.end()) return std::nullopt;
  return stated_number(parse_config(text->second), least, key, "the model's metadata");
}

}  // namespace ort_runner
