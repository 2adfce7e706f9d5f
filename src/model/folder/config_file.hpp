#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "spec/model_set.hpp"

// The JSON files that exporters leave beside a model.
namespace ort_runner {

inline constexpr std::string_view kGenaiConfig = "genai_config.json";
// Hub repositories keep their exports in this folder, one below the configuration.
inline constexpr std::string_view kExportsFolder = "onnx";

struct ConfigFile {
  std::string name;  // as seen from the model's folder: "../config.json"
  Json json;
  bool is_own = false;  // named after the model

  bool is_damaged() const { return !json.is_object(); }

  // A key leads through sections: "model.decoder.head_size". Null if it is not there.
  const Json& at(std::string_view key) const;

  // Empty unless the value is text.
  std::string text(std::string_view key) const;

  // None unless the value is a whole number of at least `least`.
  std::optional<Stated<std::int64_t>> number(std::string_view key, std::int64_t least = 1) const;
};

// None if there is no such file, or it is too large to be a configuration.
std::optional<ConfigFile> read_config(const std::filesystem::path& folder, std::string_view name);

// Those of `names` that lie beside the model, and then those above its exports folder.
std::vector<ConfigFile> shared_configs(const ModelInfo& model, const Words& names);

// model.onnx.json and model.json, and then the shared ones.
std::vector<ConfigFile> own_and_shared_configs(const ModelInfo& model, const Words& names);

// Takes the Infinity and NaN that Python writes. The result is discarded if the text is no JSON.
Json parse_config(std::string_view text);

// From the model's metadata, by the rule of ConfigFile::number.
std::optional<Stated<std::int64_t>> metadata_number(const ModelInfo& model, const std::string& key,
                                                    std::int64_t least = 1);

}  // namespace ort_runner
