#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "core/text.hpp"

// The graphs in a folder, by their names alone.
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

// Gives the names in a folder, each folder's with a slash after it.
using FolderReader = std::function<Words(const std::filesystem::path&, std::error_code&)>;
Words names_in_folder(const std::filesystem::path& folder, std::error_code& error);

// Those in the folder, or else in its exports folder. Throws if there is none.
Listing list_graphs(const std::string& folder, const FolderReader& names_in = names_in_folder);

// Each JSON file that a run may read to learn about the graph, whether it exists or not.
std::vector<std::filesystem::path> configs_describing(const std::filesystem::path& graph);

}  // namespace ort_runner
