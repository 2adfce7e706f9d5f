#include "engine/tract/linked_model.hpp"

#include <algorithm>

#include "model/model_file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& folder, const fs::path& path) {
  const fs::path inside = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !inside.empty() && *inside.begin() != "..";
}

}  // namespace

LinkedModel::LinkedModel(const std::string& path) : path_(path) {
  if (std::error_code absent; !fs::is_symlink(path, absent)) return;
  const std::vector<ModelFile> files = external_data_of(path);
  const fs::path folder = fs::path(path).parent_path();
  try {
    const fs::path blobs = fs::canonical(path).parent_path();
    const auto is_blob = [&](const ModelFile& data) {
      return lies_in(folder, data.path) && lies_in(blobs, fs::canonical(data.path));
    };
    if (files.empty() || !std::ranges::all_of(files, is_blob)) return;
    const fs::path model =
        stage_.emplace(fs::temp_directory_path() / fs::path(path).filename()).path();
    fs::create_symlink(fs::canonical(path), model);
    for (const ModelFile& data : files) {
      const fs::path link = model.parent_path() / fs::path(data.path).lexically_relative(folder);
      fs::create_directories(link.parent_path());
      std::error_code cannot_link;
      fs::create_hard_link(fs::canonical(data.path), link, cannot_link);
      if (cannot_link) fs::copy_file(data.path, link);
    }
    path_ = model.string();
  } catch (const std::runtime_error& error) {
    throw run_failed(
        "tract does not follow links to external data, and no temporary copy could be made: {}\n"
        "Copy the model's folder with `cp -rL`, and run the copy.",
        error.what());
  }
}

}  // namespace ort_runner
