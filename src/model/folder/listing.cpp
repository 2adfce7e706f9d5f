#include "model/folder/listing.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "model/folder/config_file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffixSeparators = "._-";
constexpr int kDeepestOfferedFolder = 3;
constexpr std::size_t kMostSearchedFolders = 200;

// After one of these, any suffix that starts with a letter is a variant. The longer ones go first.
constexpr auto kExportersStages =
    std::to_array<std::string_view>({"decoder_model_merged", "decoder_with_past_model",
                                     "decoder_model", "encoder_model", "embed_tokens", "model"});

// After any other name, only these are.
constexpr auto kVariantWords = std::to_array<std::string_view>(
    {"fp32", "fp16", "bf16", "int8", "uint8", "int4", "uint4", "quantized", "quant", "q8", "q8f16",
     "q4", "q4f16", "q2", "q2f16", "q1", "q1f16", "bnb4"});

struct FolderEntries {
  std::vector<fs::path> graphs;
  std::vector<fs::path> folders;
  bool has_checkpoint = false;
  std::error_code error;
};

// A broken link counts as a graph, so that it is reported and no other file takes its place.
FolderEntries entries_of(const fs::path& folder, const FolderReader& names_in) {
  FolderEntries found;
  for (const std::string& name : names_in(folder, found.error)) {
    if (name.starts_with('.')) continue;
    const fs::path path = folder / name;
    const std::string extension = lower_case(path.extension().string());
    if (name.ends_with('/')) {
      found.folders.push_back(path.parent_path());
    } else if (extension == ".onnx" || extension == ".ort") {
      found.graphs.push_back(path);
    }
    found.has_checkpoint |= extension == ".safetensors" || path.stem() == "pytorch_model";
  }
  std::ranges::sort(found.graphs);
  std::ranges::sort(found.folders);
  return found;
}

Words folders_with_graphs(std::vector<fs::path> level, const FolderReader& names_in) {
  Words found;
  for (int depth = 0; depth < kDeepestOfferedFolder && found.empty(); ++depth) {
    level.resize(std::min(level.size(), kMostSearchedFolders));
    for (const fs::path& folder : std::exchange(level, {})) {
      const FolderEntries entries = entries_of(folder, names_in);
      if (!entries.graphs.empty()) found.push_back(folder.string());
      level.insert(level.end(), entries.folders.begin(), entries.folders.end());
    }
  }
  return found;
}

Error no_graphs_error(const std::string& folder, const FolderEntries& entries,
                      const FolderReader& names_in) {
  if (entries.error) {
    return bad_input("cannot read the folder '{}': {}. Check its permissions.", folder,
                     entries.error.message());
  }
  const std::string cause = fmt::format("the folder '{}' holds no .onnx or .ort file", folder);
  if (const Words below = folders_with_graphs(entries.folders, names_in); !below.empty()) {
    return bad_input("{}. Name a folder below it that does: {}", cause, list_text(below));
  }
  if (entries.has_checkpoint) {
    return bad_input("{}, only a checkpoint. Export it, as with `optimum-cli export onnx`.", cause);
  }
  return bad_input("{}. Name a model's file, or the folder that its exporter wrote.", cause);
}

}  // namespace

GraphName graph_name(const fs::path& file) {
  const std::string stem = file.stem().string();
  for (const std::string_view stage : kExportersStages) {
    if (!stem.starts_with(stage)) continue;
    const std::string rest = stem.substr(stage.size());
    if (rest.empty()) return {stem};
    if (rest.size() > 1 && contains(kSuffixSeparators, rest.substr(0, 1)) &&
        std::isalpha(static_cast<unsigned char>(rest[1])) != 0) {
      return {std::string(stage), lower_case(rest.substr(1))};
    }
  }
  const std::size_t separator = stem.find_last_of(kSuffixSeparators);
  if (separator == std::string::npos) return {stem};
  const std::string suffix = lower_case(stem.substr(separator + 1));
  if (std::ranges::find(kVariantWords, suffix) == kVariantWords.end()) return {stem};
  return {stem.substr(0, separator), suffix};
}

Words Listing::file_names() const {
  Words names;
  for (const auto& [stage, variants] : stages) {
    for (const auto& [variant, file] : variants) names.push_back(file.filename().string());
  }
  return names;
}

Words names_in_folder(const fs::path& folder, std::error_code& error) {
  Words names;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code broken;
    names.push_back(entry->path().filename().string() + (entry->is_directory(broken) ? "/" : ""));
  }
  return names;
}

Listing list_graphs(const std::string& folder, const FolderReader& names_in) {
  const FolderEntries entries = entries_of(folder, names_in);
  std::vector<fs::path> graphs = entries.graphs;
  if (graphs.empty()) graphs = entries_of(fs::path(folder) / kExportsFolder, names_in).graphs;
  if (graphs.empty()) throw no_graphs_error(folder, entries, names_in);
  // Of two files for one place, .onnx goes before .ort, and no suffix before _fp32.
  std::ranges::stable_sort(graphs, {}, [](const fs::path& file) {
    return std::pair(lower_case(file.extension().string()), file.stem().string().size());
  });
  Listing listing{folder};
  for (const fs::path& file : graphs) {
    const auto [stage, variant] = graph_name(file);
    listing.stages[stage].emplace(variant.empty() ? kPlainVariant : variant, file);
  }
  return listing;
}

std::vector<fs::path> configs_describing(const fs::path& graph) {
  const fs::path folder = graph.parent_path();
  std::vector<fs::path> files{graph.string() + ".json", fs::path(graph).replace_extension(".json")};
  for (const char* kind :
       {"config", "genai_config", "generation_config", "preprocessor_config", "processor_config",
        "tokenizer_config", "tokenizer", "vocab", "added_tokens"}) {
    const std::string name = std::string(kind) + ".json";
    files.push_back(folder / name);
    if (folder.filename() == kExportsFolder) files.push_back(folder.parent_path() / name);
  }
  return files;
}

}  // namespace ort_runner
