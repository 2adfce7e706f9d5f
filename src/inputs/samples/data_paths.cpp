#include "inputs/samples/data_paths.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"

namespace ort_runner {
namespace {

// In natural order. Hidden files are what a copy from macOS or an unfinished download leaves
// behind.
Words entries_of(const std::string& folder, const auto& is_wanted) {
  Words paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.') && is_wanted(name)) paths.push_back(entry.path().string());
  }
  if (error) throw bad_input("cannot read the folder '{}': {}", folder, error.message());
  std::ranges::sort(paths, is_naturally_before);
  return paths;
}

// The entries called <prefix><number><suffix>.
Words numbered_entries(const std::string& folder, std::string_view prefix,
                       std::string_view suffix) {
  return entries_of(folder, [&](std::string_view name) {
    if (!name.starts_with(prefix)) return false;
    name.remove_prefix(prefix.size());
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    return digits > 0 && name.substr(digits) == suffix;
  });
}

// A folder without data stands for itself, since a model without inputs needs none.
Words data_in_folder(const std::string& folder) {
  if (Words sets = numbered_entries(folder, "test_data_set_", ""); !sets.empty()) return sets;
  if (!test_data_inputs(folder).empty()) return {folder};
  for (const std::string_view ending : {".npz", ".npy"}) {
    const auto has_ending = [&](std::string_view name) {
      return lower_case(name).ends_with(ending);
    };
    if (Words files = entries_of(folder, has_ending); !files.empty()) return files;
  }
  return {folder};
}

bool has_ending_among(const std::string& name, std::string_view endings) {
  const std::string ending = lower_case(std::filesystem::path(name).extension().string());
  return std::ranges::count(split(endings, ' '), ending) > 0;
}

}  // namespace

bool needs_preparing(const Words& names) {
  std::size_t tensors = 0;
  std::size_t media = 0;
  for (const std::string& name : names) {
    if (name.starts_with('.')) continue;
    if (name.starts_with("test_data_set_")) return false;
    tensors += has_ending_among(name, ".npz .npy .pb") ? 1 : 0;
    media += has_ending_among(
                 name, ".jpg .jpeg .png .bmp .webp .tif .tiff .gif .wav .flac .mp3 .ogg .opus")
                 ? 1
                 : 0;
  }
  return tensors == 0 ? !names.empty() : media > tensors;
}

bool file_needs_preparing(const std::string& path) {
  return std::filesystem::path(path).has_extension() &&
         !has_ending_among(path, ".npz .npy .pb .bin .zip");
}

Words files_passed_over(const Words& given, const std::optional<std::string>& labels) {
  Words names;
  for (const std::string& folder : given) {
    if (!is_folder(folder)) continue;
    const Words taken = data_in_folder(folder);
    if (is_folder(taken.front())) continue;
    const std::set<std::string> used(taken.begin(), taken.end());
    for (const std::string& path : entries_of(folder, [](std::string_view) { return true; })) {
      std::error_code absent;
      if (!used.contains(path) && !(labels && std::filesystem::equivalent(path, *labels, absent)))
        names.push_back(std::filesystem::path(path).filename().string());
    }
  }
  return names;
}

bool is_folder(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent);
}

Words test_data_inputs(const std::string& folder) {
  return numbered_entries(folder, "input_", ".pb");
}

Words data_paths(const Words& given) {
  Words paths;
  for (const std::string& path : given) {
    if (std::error_code absent; contains(path, "*") && !std::filesystem::exists(path, absent)) {
      throw bad_input(
          "there is no file '{}': the pattern matches nothing, or the shell did not expand it. "
          "Give the folder itself.",
          path);
    }
    const Words inside = is_folder(path) ? data_in_folder(path) : Words{path};
    paths.insert(paths.end(), inside.begin(), inside.end());
  }
  return paths;
}

}  // namespace ort_runner
