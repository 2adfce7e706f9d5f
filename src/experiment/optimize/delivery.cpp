#include "experiment/optimize/delivery.hpp"

#include <set>

#include "core/error.hpp"
#include "model/editing/standalone_model.hpp"
#include "model/graph.hpp"
#include "model/model_file.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// A protobuf message holds 2 GiB, and the graph needs some of that.
constexpr std::uint64_t kMostInlineWeights = std::uint64_t{1800} << 20;

fs::path without_last_slash(const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

void copy_whole(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_directories(to.parent_path(), error);
  fs::copy_file(from, to, fs::copy_options::overwrite_existing, error);
  // A hub's cache may be read-only, and the copy is the user's to change.
  if (!error) fs::permissions(to, fs::perms::owner_write, fs::perm_options::add, error);
  if (error) throw WriteError(to, error);
}

void move_whole(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) throw WriteError(to, error);
}

void write_stage(const std::string& source, const ModelInfo& original, const fs::path& target,
                 const std::string& side_suffix) {
  if (source == original.file.path && original.external_data.empty())
    return copy_whole(source, target);
  const ModelInfo model = read_model(source);
  std::uint64_t bytes = 0;
  for (const auto& [type, total] : model.weights.by_type) bytes += total.bytes;
  const bool is_beside = !original.external_data.empty() || bytes > kMostInlineWeights;
  write_standalone(
      source, original.file.path, target,
      is_beside ? std::optional(target.filename().string() + side_suffix) : std::nullopt);
}

}  // namespace

Words companions_in(const fs::path& folder, const fs::path& graph, const FolderReader& names_in) {
  std::set<std::string> found;
  for (const fs::path& place : {folder, graph.parent_path()}) {
    std::error_code unreadable;
    for (const std::string& name : names_in(place, unreadable)) {
      const std::string extension = lower_case(fs::path(name).extension().string());
      if (!name.starts_with('.') && !extension.empty() &&
          is_one_of(extension, ".json .txt .model .spm .tiktoken .jinja .yaml .yml .md"))
        found.insert((place / name).lexically_relative(folder).generic_string());
    }
  }
  return {found.begin(), found.end()};
}

Delivery::Delivery(const ModelSet& original, const std::string& output)
    : original_(original),
      output_(without_last_slash(output)),
      is_folder_(original.folder && lower_case(output_.extension().string()) != ".onnx") {
  if (!is_folder_ && original.stages.size() > 1) {
    throw bad_input("the model has {}, so --output must name a folder, and not '{}'.",
                    count_text(original.stages.size(), "file"), output);
  }
  if (lower_case(output_.extension().string()) == ".ort")
    throw bad_input("optimize writes .onnx files, so --output cannot be '{}'.", output);
  // Earlier weights are never replaced: a copy of their graph may still read them, and the graph's
  // rename must be the one step that changes the model.
  std::error_code absent;
  for (int number = 2;
       !is_folder_ && exists(fs::symlink_status(output_.string() + side_suffix_, absent)); ++number)
    side_suffix_ = fmt::format(".{}.data", number);
  if (!is_folder_) return;
  companions_ =
      companions_in(without_last_slash(original.folder.value()),
                    fs::absolute(original.stages.front().model.file.path).lexically_normal());
}

fs::path Delivery::graph_in(const fs::path& model, std::size_t stage) const {
  if (!is_folder_) return model;
  const fs::path graph = fs::absolute(original_.stages[stage].model.file.path).lexically_normal();
  return model / graph.lexically_relative(without_last_slash(original_.folder.value()));
}

std::vector<fs::path> Delivery::targets() const {
  std::vector<fs::path> paths;
  for (std::size_t stage = 0; stage < original_.stages.size(); ++stage) {
    paths.push_back(graph_in(output_, stage));
    paths.emplace_back(graph_in(output_, stage).string() + side_suffix_);
  }
  for (const std::string& name : companions_) paths.push_back(output_ / name);
  return paths;
}

fs::path Delivery::write(const Words& stages, const fs::path& folder) const {
  const fs::path model = folder / output_.filename();
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const fs::path graph = graph_in(model, stage);
    fs::create_directories(graph.parent_path());
    write_stage(stages[stage], original_.stages[stage].model, graph, side_suffix_);
  }
  if (is_folder_) {
    for (const std::string& name : companions_)
      copy_whole(fs::path(original_.folder.value()) / name, model / name);
    return model;
  }
  // These stay behind, but the measurement needs what they say of a loop.
  for (const fs::path& config : configs_describing(original_.stages.front().model.file.path)) {
    if (std::error_code absent; fs::is_regular_file(config, absent))
      copy_whole(config, folder / config.filename());
  }
  return model;
}

std::uint64_t Delivery::bytes_of(const fs::path& written) const {
  std::uint64_t bytes = 0;
  for (std::size_t stage = 0; stage < original_.stages.size(); ++stage) {
    const fs::path graph = graph_in(written, stage);
    const fs::path side_file = graph.string() + side_suffix_;
    bytes += fs::file_size(graph) + (fs::exists(side_file) ? fs::file_size(side_file) : 0);
  }
  return bytes;
}

void Delivery::hand_over(const fs::path& written) const {
  std::error_code absent;
  const fs::path side_file = written.string() + side_suffix_;
  if (fs::exists(side_file, absent)) move_whole(side_file, output_.string() + side_suffix_);
  const fs::path earlier = written.string() + "-earlier";
  const bool replaces_folder = is_folder_ && fs::exists(output_, absent);
  if (replaces_folder) move_whole(output_, earlier);
  try {
    move_whole(written, output_);
  } catch (const WriteError&) {
    if (replaces_folder) move_whole(earlier, output_);
    throw;
  }
}

}  // namespace ort_runner
