#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/text.hpp"

// The graphs in a folder, by their names alone. ort_device's model_folder.py has the same rules.
namespace ort_runner {

inline constexpr std::string_view kPlainVariant = "fp32";  // of a file with no suffix

struct GraphName {
  std::string stage;    // "decoder_model_merged"
  std::string variant;  // "q4", in lower case; empty for no suffix
};

GraphName graph_name(const std::filesystem::path& file);

using VariantFiles = std::map<std::string, std::filesystem::path>;

struct Listing {
  std::string folder;                          // as the user named it
  std::map<std::string, VariantFiles> stages;  // never empty

  bool has(const std::string& stage) const { return stages.contains(stage); }
  Words file_names() const;
};

// Those in the folder, or else in its exports folder. Throws if there is none.
Listing list_graphs(const std::string& folder);

}  // namespace ort_runner
