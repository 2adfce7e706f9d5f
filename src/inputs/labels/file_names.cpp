#include "inputs/labels/file_names.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace ort_runner {
namespace {

// It takes text, since Windows refuses a path that is not UTF-8.
std::string_view without_extension(std::string_view path) {
  return has_extension(path) ? path.substr(0, path.rfind('.')) : path;
}

// "a/b/c" gives "a/b/c", "b/c" and "c".
std::vector<std::string_view> ends_of_path(std::string_view path) {
  std::vector<std::string_view> ends{path};
  for (std::size_t at = 0; (at = path.find('/', at) + 1) != 0;) ends.push_back(path.substr(at));
  return ends;
}

std::string with_only_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

}  // namespace

bool has_extension(std::string_view text) {
  constexpr std::size_t kLongest = 5;
  const std::size_t dot = text.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return false;
  const std::string_view end = text.substr(dot + 1);
  const auto letters = std::ranges::count_if(end, [](unsigned char c) { return std::isalpha(c); });
  const auto digits = std::ranges::count_if(end, [](unsigned char c) { return std::isdigit(c); });
  return end.size() <= kLongest && letters > digits && letters + digits == std::ssize(end);
}

FileNames::FileNames(std::span<const std::string> files) {
  for (std::size_t sample = 0; sample < files.size(); ++sample) {
    const std::string path = with_only_slashes(
        std::filesystem::absolute(files[sample]).lexically_normal().generic_string());
    for (const std::string_view name : ends_of_path(without_extension(path))) {
      names_[lower_case(name)].push_back({std::string(name), sample});
      if (const std::string_view stem = without_extension(name); stem != name)
        names_[lower_case(stem)].push_back({std::string(stem), sample, true});
    }
  }
}

std::vector<std::size_t> FileNames::samples_called(std::string_view name,
                                                   bool may_be_shortened) const {
  const auto found = names_.find(lower_case(name));
  if (found == names_.end()) return {};
  std::map<std::pair<bool, bool>, std::vector<std::size_t>> by_distance;
  for (const Name& own : found->second) {
    if (may_be_shortened || !own.is_shortened)
      by_distance[{own.is_shortened, own.text != name}].push_back(own.sample);
  }
  return by_distance.empty() ? std::vector<std::size_t>() : by_distance.begin()->second;
}

std::vector<std::size_t> FileNames::samples_named(const std::string& cell) const {
  const std::string path = with_only_slashes(cell);
  for (const std::string_view name : ends_of_path(path)) {
    const std::string_view stem = without_extension(name);
    for (const std::string_view form : {name, stem, without_extension(stem)}) {
      // "a.png" is not "a.jpg.npy".
      if (auto samples = samples_called(form, form == name); !samples.empty()) return samples;
    }
  }
  return {};
}

}  // namespace ort_runner
